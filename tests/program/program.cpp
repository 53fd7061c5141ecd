#include "tests/program/program.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <nlohmann/json.hpp>

#include "base/stopwatch.hpp"
#include "io/hdf5/hdf5_file.hpp"

namespace a2::test {

testing::AssertionResult exits(const Outcome& outcome, int status) {
  if (outcome.status == status) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "exit status " << outcome.status << "\n" << outcome.out << outcome.err;
}

Program::Program() { std::filesystem::copy_file(Path(A2SOLVE_CASES) / "channel.toml", path("small.toml")); }

Outcome Program::shell(const std::string& command) const {
  const Stopwatch stopwatch;
  const int status =
      std::system(fmt::format("cd '{}' && ({}) >stdout 2>stderr </dev/null", path("").string(), command).c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, io::read_file(path("stdout")), io::read_file(path("stderr")),
          stopwatch.seconds()};
}

std::string Program::mpirun(int ranks) { return fmt::format("'{}' -n {} ", A2SOLVE_MPIEXEC, ranks); }

std::string Program::faulty(const std::string& variables) {
  return fmt::format("env LD_PRELOAD='{}' {} ", A2SOLVE_FAULTS, variables);
}

std::string Program::wait_until(const std::string& condition) {
  return fmt::format("until {} || ! kill -0 $!; do sleep 0.05; done; ", condition);
}

std::string Program::on_device(int ranks, const std::string& arguments) {
  return fmt::format("'{}' --device {} --ranks-per-gpu {} {}", A2SOLVE_PROGRAM, tests_gpu() ? "gpu" : "cpu",
                     ranks_per_gpu(ranks), arguments);
}

std::string Program::small_channel(int ranks, const std::string& arguments) {
  return on_device(ranks, "--set 'domain.cells=[12,8,14]' small.toml " + arguments);
}

std::string Program::probe(int ranks, const std::string& arguments) {
  return fmt::format("'{}' probe --mib 1 --device {} --ranks-per-gpu {} {}", A2SOLVE_PROGRAM,
                     tests_gpu() ? "gpu" : "cpu", ranks_per_gpu(ranks), arguments);
}

Outcome Program::a2solve(const std::string& arguments) const {
  return shell(fmt::format("'{}' {}", A2SOLVE_PROGRAM, arguments));
}

nlohmann::json Program::summary(const Path& run_folder) const {
  return nlohmann::json::parse(io::read_file(path(run_folder / "summary.json")));
}

Columns Program::table(const Path& file) const {
  std::istringstream lines(io::read_file(path(file)));
  std::vector<std::string> names;
  Columns columns;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream cells(line);
    const bool is_header = names.empty();
    std::size_t column = 0;
    for (std::string cell; std::getline(cells, cell, ',');) {
      if (is_header) {
        names.push_back(cell);
      } else {
        columns[names.at(column++)].push_back(std::stod(cell));
      }
    }
  }
  return columns;
}

std::vector<double> Program::exported(const Path& run_folder) const {
  EXPECT_TRUE(exits(a2solve(fmt::format("export {} state.h5", run_folder.string())), 0));
  const io::Hdf5File file(path("state.h5"), io::Hdf5File::Mode::read);
  std::vector<double> state;
  for (const char* name : {"u", "v", "w", "p"}) std::ranges::copy(file.read_array(name), std::back_inserter(state));
  return state;
}

std::map<std::string, std::string> Program::contents(const Path& folder) const {
  std::map<std::string, std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path(folder))) {
    if (entry.is_regular_file()) files[entry.path().lexically_relative(path(folder))] = io::checksum_of_file(entry);
  }
  return files;
}

}  // namespace a2::test
