#include "solver/md/md_method.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "solver/md/analysis/thermodynamics.hpp"
#include "solver/md/output/banner.hpp"
#include "solver/md/output/md_output.hpp"
#include "solver/md/output/run_warnings.hpp"
#include "solver/md/output/saved_state.hpp"
#include "solver/md/protocol/protocol.hpp"

namespace a2::md {
namespace {

/// The first 48 bits of a file's checksum, which a double holds exactly. 0 for no file. Only the root reads it.
double fingerprint(const comm::Communicator& ranks, const Path& file) {
  if (file.empty()) return 0;
  const std::string checksum = ranks.first_text(ranks.is_root() ? io::checksum_of_file(file) : "");
  return static_cast<double>(std::stoll(checksum.substr(0, 12), nullptr, 16));
}

class MdMethod final : public method::Method {
 public:
  MdMethod(comm::ParallelContext& context, const MdCase& md)
      : context_(context),
        md_(md),
        fingerprints_{fingerprint(context.ranks(), md.system.data_file),
                      fingerprint(context.ranks(), md.potential.file)},
        solver_(context, md),
        measurements_(context, md),
        protocol_(md, solver_, measurements_),
        stored_(context, md),
        output_(context, md) {}

  void start() override {
    is_stored_ = false;
    load_system(solver_, md_);
    status_ = Status::running;
    protocol_.start();
  }

  void check_input(const io::Tables& state) const override {
    clock().refuse_other_ramp(state);
    clock().refuse_late_stage(state);
    if (!clock().keeps_dt(state)) measurements_.refuse_uneven_origins(state);
    if (state.at("fingerprints") == fingerprints_) return;
    throw InputError(fmt::format(
        "{} is not the file that this run began with. Choose another --output, or set the run aside with --fresh",
        state.at("fingerprints").front() != fingerprints_.front() ? "system.data_file" : "pair.file"));
  }

  void resume(const io::Tables& state) override {
    protocol_.restore(state);
    if (const auto saved = saved_decomposition(state)) solver_.restore(*saved);
    measurements_.restore(state, time());
    // On other ranks or another device a replay leads to other bits, and the run goes on from the saved ones.
    const bool can_replay = clock().keeps_dt(state) || protocol_.is_minimising();
    start_ = can_replay && replay(state) ? Start::replayed : Start::reloaded;
    if (start_ == Start::reloaded) reload(state);
    protocol_.resume();
    is_stored_ = false;
    status_ = Status::running;
  }

  void advance(const method::StepBatch& batch) override {
    if (batch.times_phases) context_.device().phases().begin_sample();
    move_atoms([&] { protocol_.take_steps(batch); });
    if (batch.times_phases) context_.device().phases().end_sample();
  }

  std::optional<Index> iteration() const override { return protocol_.iteration(); }

  std::string iterate(Index most) override {
    Minimum reached{};
    move_atoms([&] { reached = protocol_.minimise(most); });
    return fmt::format("minimising: iteration {}  rms force {:.4g}", reached.iterations, reached.rms_force);
  }

  Index step() const override { return clock().step(); }
  double time() const override { return clock().time(); }
  bool is_precise_enough() const override { return measurements_.are_precise_enough(); }

  /// Never, since each batch ends by checking that the next step is safe.
  bool is_running_away() override { return false; }

  std::vector<io::DistributedArray> arrays() override {
    stored().order(context_.ranks());
    return all_arrays();
  }

  std::vector<io::DistributedArray> frozen_arrays(io::AsyncWriter& writer) override {
    output_.order(stored(), writer);
    return all_arrays();
  }

  io::Tables state() const override {
    io::Tables state{{"fingerprints", fingerprints_}};
    protocol_.save(state);
    save_extended(state, "", solver_.controls().extended);
    save_replay_log(state, solver_.replay_log());
    save_decomposition(state, solver_.decomposition());
    if (const auto virial = solver_.constraint_virial())
      state["constraint_virial"].assign(virial->begin(), virial->end());
    if (md_.ewald) save_ewald_choice(state, solver_.ewald_choice());
    measurements_.save(state);
    return state;
  }

  io::Tables coordinates() const override {
    return {{"box_low", list_of(box().low_corner())},
            {"box_length", list_of(box().lengths())},
            {"box_tilt", list_of(box().tilt())}};
  }

  void open_output(const Path& folder) override { output_.open(folder); }

  io::Row history_row() override {
    const bool has_failed = status_ == Status::failed;
    if (!has_failed) protocol_.complete_thermo();
    io::Row row = thermodynamics(md_, clock().stage(), solver_.controls());
    if (md_.topology.constraints > 0) row.push_back({"constraint_error", has_failed ? 0 : solver_.constraint_error()});
    add_loading(row, md_, solver_, /*asks_ranks=*/!has_failed);
    for (io::Quantity& quantity : row)
      quantity.value = has_failed ? std::numeric_limits<double>::quiet_NaN() : quantity.value;
    return row;
  }

  void write_snapshot(io::AsyncWriter& writer) override {
    output_.write_frame(solver_, md_.writes_atom_measures() ? measure_atoms() : nullptr, step(), time(), writer);
  }
  void sync_output(io::AsyncWriter& writer) override { output_.sync(writer); }

  io::Row write_results(io::AsyncWriter& writer) override {
    if (status_ == Status::running) status_ = Status::ended;
    io::Row results = measurements_.results(protocol_.is_minimising() ? io::Row() : history_row());
    report_minima(md_, protocol_.minima(), results);
    if (md_.ewald) results.push_back({"mesh_changes", static_cast<double>(solver_.ewald_choice().changes)});
    results.push_back({"list_builds", static_cast<double>(solver_.list_builds())});
    if (context_.size() > 1) results.push_back({"pair_imbalance", solver_.decomposition().balance.imbalance});
    if (context_.ranks().is_root()) {
      writer.write([this, minima = table_of_minima(protocol_.minima())] {
        measurements_.write(output_.folder());
        if (!minima.empty()) io::write_table(output_.folder() / "minima.csv", minima);
      });
    }
    if (md_.writes_final_data && !protocol_.is_minimising()) output_.write_final_data(stored(), box(), writer);
    return results;
  }

  std::vector<std::string> watched_columns() const override { return {"potential_energy", "temperature", "pressure"}; }

  std::vector<method::BannerLine> banner() const override {
    std::vector<method::BannerLine> banner = md_banner(md_, solver_.decomposition(), context_.device().is_gpu());
    if (md_.ewald && solver_.ewald_choice().ewald != md_.first_ewald(context_.device().is_gpu()))
      banner.push_back({"Coulomb by now", describe(solver_.ewald_choice().ewald)});
    if (start_ == Start::replayed) banner.push_back({"saved lists", "recovered exactly"});
    if (start_ == Start::reloaded) banner.push_back({"saved lists", "made anew, so sums differ by round-off"});
    return banner;
  }

  std::vector<std::string> warnings() const override {
    std::vector<std::string> warnings = md_warnings(md_);
    const auto append = [&](const std::vector<std::string>& more) {
      warnings.insert(warnings.end(), more.begin(), more.end());
    };
    const Index stage = clock().stage_index();
    const bool has_ended = status_ == Status::ended && !protocol_.is_minimising();
    append(protocol_.net_momentum().warnings(stage));
    append(run_warnings(md_, {protocol_.minima(), stage, clock().steps_into_stage(), protocol_.starts_at_rest(),
                              protocol_.has_left_embedding_table(), has_ended}));
    if (has_ended) append(measurements_.warnings(stage));
    return warnings;
  }

 private:
  enum class Status : std::uint8_t {
    empty,  ///< The solver has no atoms yet, so `arrays` are there to be filled from a checkpoint.
    running,
    failed,
    ended,  ///< The results have been written.
  };

  /// How the run came by its state.
  enum class Start : std::uint8_t {
    fresh,
    replayed,  ///< From a checkpoint's replay log, so it goes on bit for bit.
    reloaded,  ///< From a checkpoint's atoms, with new neighbour lists.
  };

  const StageClock& clock() const { return protocol_.clock(); }
  const Box& box() const { return solver_.controls().extended.box; }

  const AtomMeasures* measure_atoms() {
    const Atoms& atoms = solver_.atoms();
    atom_measures_.reserve(context_.device(), "the atoms' energies and stresses", atoms.count);
    for_each(context_.device(), atoms.count,
             MeasureAtoms{atoms, solver_.tally(Partition::equal), md_.units.pressure_of_epv, atom_measures_.data()});
    return atom_measures_.data();
  }

  /// Does work that moves the atoms, and notes whether it fails.
  void move_atoms(const std::function<void()>& work) {
    is_stored_ = false;
    try {
      work();
    } catch (const SimulationError&) {
      status_ = Status::failed;
      context_.device().phases().end_sample();
      throw;
    }
  }

  /// Replays a checkpoint's log, and returns whether that ends in the checkpoint's atoms.
  bool replay(const io::Tables& state) {
    const ReplayLog log = saved_replay_log(state, md_.system.box());
    load_stored(state, log.extended, StoredAtoms::Moment::listed);
    if (protocol_.is_minimising()) {
      solver_.replay_minimisation(log);
      return stored_.match(solver_);
    }
    const Index first_step = step() - std::ssize(log.steps);
    return solver_.replay_steps(log, [&](Index n) { return clock().ensemble(first_step + n); }) == Stability::stable &&
           solver_.synchronise(Thermo::skipped) == Stability::stable && stored_.match(solver_);
  }

  /// Goes on from a checkpoint's atoms as they are, with new neighbour lists.
  void reload(const io::Tables& state) {
    load_stored(state, saved_extended(state, "", md_.system.box()), StoredAtoms::Moment::now);
    if (protocol_.is_minimising()) return solver_.begin_minimisation();
    solver_.begin_replay_log();
    protocol_.complete_thermo();
    if (const auto saved = state.find("constraint_virial"); saved != state.end()) {
      Tensor<double> virial{};
      for (std::size_t component = 0; component < virial.size(); ++component)
        virial[component] = saved->second.at(component);
      solver_.set_constraint_virial(virial);
    }
  }

  void load_stored(const io::Tables& state, const ExtendedState& extended, StoredAtoms::Moment moment) {
    stored_.give_to(solver_, extended, moment);
    if (const std::optional<EwaldChoice> choice = saved_ewald_choice(state)) solver_.set_ewald_choice(*choice);
  }

  StoredAtoms& stored() {
    if (std::exchange(is_stored_, true)) return stored_;
    if (status_ == Status::empty) {
      stored_.make_room();
    } else {
      stored_.copy_from(solver_);
    }
    return stored_;
  }

  std::vector<io::DistributedArray> all_arrays() {
    std::vector<io::DistributedArray> arrays = stored_.arrays();
    std::ranges::move(measurements_.arrays(), std::back_inserter(arrays));
    return arrays;
  }

  comm::ParallelContext& context_;
  const MdCase& md_;
  std::vector<double> fingerprints_;  ///< The data file's and the potential file's.
  MdSolver solver_;
  Measurements measurements_;
  Protocol protocol_;
  Status status_ = Status::empty;
  Start start_ = Start::fresh;
  StoredAtoms stored_;
  bool is_stored_ = false;  ///< Whether `stored_` holds the present step.
  MdOutput output_;
  Buffer<AtomMeasures> atom_measures_;
};

}  // namespace

std::unique_ptr<method::Method> make_md_method(comm::ParallelContext& context, const MdCase& md) {
  return std::make_unique<MdMethod>(context, md);
}

}  // namespace a2::md
