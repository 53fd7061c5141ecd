#include "tests/parallel/contexts.hpp"

#include "kernels/device/gpu_survey.hpp"
#include "solver/comm/with_nccl.hpp"

namespace a2::test {
namespace {

bool nccl_serves(int ranks) { return comm::with_nccl && ranks <= gpu_count(); }

}  // namespace

std::ostream& operator<<(std::ostream& stream, const ContextShape& shape) {
  return stream << shape.ranks << " ranks in islands of " << shape.island << ", transport "
                << (shape.transport ? comm::name_of(*shape.transport) : "auto")
                << (shape.has_nccl ? "" : ", without NCCL");
}

std::vector<ContextShape> context_shapes() {
  std::vector<ContextShape> shapes{{.ranks = 2}, {.ranks = 3, .island = 1}, {.ranks = 5}, {.ranks = 5, .island = 2}};
  if (!tests_gpu()) return shapes;
  shapes.insert(shapes.end(),
                {{.ranks = 1}, {.ranks = 4}, {.ranks = 4, .island = 2}, {4, 99, comm::TransportKind::mpi}});
  if (nccl_serves(4)) shapes.push_back({4, 99, comm::TransportKind::nccl});
  return shapes;
}

void with_context(const ContextShape& shape, const std::function<void(comm::ParallelContext&)>& work) {
  const comm::Communicator world = comm::Communicator::world();
  ASSERT_GE(world.size(), shape.ranks);
  if (const auto ranks = world.subgroup(world.rank() < shape.ranks, world.rank())) {
    comm::Connectivity links{shape.ranks, shape.on_gpu, "",
                             [&](int a, int b) { return a / shape.island == b / shape.island; }};
    std::unique_ptr<Device> device = make_cpu_device();
    if constexpr (with_cuda) {
      if (shape.on_gpu) {
        const auto gpu_of = [&](int rank) { return survey_gpus().usable[rank / ranks_per_gpu(shape.ranks)].ordinal; };
        device = make_cuda_device(gpu_of(ranks->rank()));
        links.nccl_obstacle = shape.has_nccl && nccl_serves(shape.ranks) ? "" : "no NCCL, or too few GPUs";
        links.are_close = [&, gpu_of](int a, int b) {
          return a / shape.island == b / shape.island && gpu_reaches_peer(gpu_of(a), gpu_of(b));
        };
      }
    }
    comm::ParallelContext context(*ranks, std::move(device), comm::Topology(links, shape.transport));
    work(context);
  }
  world.max_while_sleeping(0);
}

}  // namespace a2::test
