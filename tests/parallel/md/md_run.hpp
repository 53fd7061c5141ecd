// What the parallel MD tests share: small systems, and a run that a test can step and inspect.
#pragma once

#include "io/atoms/atoms.hpp"
#include "solver/run/case.hpp"
#include "tests/parallel/flow/simulation.hpp"
#include "tests/support/scratch_folder.hpp"

namespace a2::test {

/// The parallel contexts that MD is tested in: 1, 2, 3 and 8 ranks, and on GPUs every transport.
std::vector<ContextShape> md_context_shapes();

/// Writes a data file of the types 1 to `types`, near the points of a cubic grid that fills `filled` of a box.
void write_rough_crystal(const Path& file, const Xyz& box, const Xyz& filled, double spacing, int types);

/// Expects the mean within four of its error bars, and the standard deviation within 5%.
void expect_distribution(const io::Row& results, const std::string& name, double mean, double deviation);

/// An MD case that has started. Paths are relative to `folder`.
class MdRun {
 public:
  MdRun(comm::ParallelContext& context, const ScratchFolder& folder, std::string_view text,
        const std::vector<std::string>& overrides = {});

  /// Takes steps in as few batches as it can. The last sums the energies if it `reports`.
  void take_steps(Index steps, bool reports = true);

  /// Gathers a per-atom array on every rank, by rising id.
  std::vector<double> array(std::string_view name);
  Xyz box_length() const;
  io::Row history_row() { return method_->history_row(); }
  double now(std::string_view column) { return io::value_of(history_row(), column); }

  /// Returns the run's results, and writes its files into the root's folder.
  io::Row results();

 private:
  void finish_step();

  comm::ParallelContext& context_;
  Path folder_;
  run::Case case_;
  std::unique_ptr<method::Method> method_;
};

/// A fixture that starts MD cases in a scratch folder.
class MdTest : public OnDevice {
 protected:
  template <class Run = MdRun>
  void with_run(const ContextShape& shape, std::string_view text, const std::vector<std::string>& overrides,
                const std::type_identity_t<std::function<void(Run&)>>& look) const {
    with_context(shape, [&](comm::ParallelContext& context) {
      Run run(context, folder_, text, overrides);
      look(run);
    });
  }

  ScratchFolder folder_;
};

}  // namespace a2::test
