#include "solver/plan/plan.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "solver/plan/calibration.hpp"
#include "solver/run/log.hpp"

namespace a2::plan {
namespace {

using Json = nlohmann::ordered_json;

std::string format_hours(const Bill& bill) { return bill.ends() ? format_duration(3600 * bill.hours) : "never"; }
std::string format_dollars(const Bill& bill) { return bill.ends() ? fmt::format("${:.2f}", bill.dollars()) : "-"; }
std::string line(std::string_view label, std::string_view text) { return run::format_banner_line(label, text) + '\n'; }

class Plan {
 public:
  explicit Plan(const PlanRequest& request)
      : request_(request),
        case_(run::read_case(request.case_file, io::CaseFile::text_of(request.case_file), request.overrides)),
        outline_(case_.problem->outline()),
        catalogue_(method::Catalogue::read(request.machines_files)),
        calibration_(calibrate(request.summaries, *case_.problem, catalogue_)),
        dt_(case_.problem->expected_dt()),
        steps_(count_steps(case_.schedule, dt_.value * calibration_.dt)),
        caveat_(case_.problem->caveat()) {
    for (const method::Machine& machine :
         is_of_one() ? std::vector{catalogue_.named(request.machine)} : catalogue_.machines)
      predictions_.push_back(on(machine, request.nodes));
  }

  std::string text() const {
    std::string text = fmt::format(
        "{}: {:.4g} {}s, {}{}{:.0f} steps, checkpoints of {}\n\n", request_.case_file.string(), outline_.size,
        outline_.unit, outline_.solids > 0 ? count_of(outline_.solids, "solid") + ", " : "",
        dt_.basis == method::ExpectedDt::Basis::given ? "" : "about ", steps_, format_bytes(outline_.checkpoint_bytes));
    text += is_of_one() ? details(predictions_.front()) : table();
    if (cheapest() == nullptr) text += fmt::format("\n{}", advice());
    if (!caveat_.empty()) text += fmt::format("\n{}\n", caveat_);
    text += "\nTimes and dollars are predictions, not measurements.";
    text += calibration_.notes.empty() ? " --calibrate scales them by a real run's summary.json.\n"
                                       : " They are calibrated by:\n";
    for (const std::string& note : calibration_.notes) text += fmt::format("  {}\n", note);
    return text + fmt::format("Prices: {}. On Spot, each node is preempted every {} on average.\n", catalogue_.prices,
                              format_duration(case_.checkpoints.mean_seconds_between_preemptions));
  }

  Json json() const {
    if (is_of_one()) return json_of(predictions_.front());
    const auto name = [](const Prediction* choice) { return choice == nullptr ? Json() : Json(choice->machine); };
    Json all{{"cheapest", name(cheapest())}, {"fastest", name(fastest())}};
    for (const Prediction& prediction : predictions_) all["machines"].push_back(json_of(prediction));
    return all;
  }

 private:
  bool is_of_one() const { return !request_.machine.empty(); }
  const Bill& bill(const Prediction& prediction) const {
    return request_.spot ? prediction.spot : prediction.on_demand;
  }
  Prediction on(const method::Machine& machine, int nodes) const {
    return predict(case_, steps_, machine, nodes, catalogue_.assumptions, calibration_);
  }

  /// The prediction of least `cost`, among those that fit and finish; null if none does.
  const Prediction* least(const std::function<double(const Bill&)>& cost) const {
    const Prediction* best = nullptr;
    for (const Prediction& prediction : predictions_) {
      if (!prediction.fits() || !bill(prediction).ends()) continue;
      if (best == nullptr || cost(bill(prediction)) < cost(bill(*best))) best = &prediction;
    }
    return best;
  }
  const Prediction* cheapest() const { return least(&Bill::dollars); }
  const Prediction* fastest() const { return least(&Bill::hours); }

  std::string details(const Prediction& p) const {
    const auto priced = [](const Bill& bill) {
      return fmt::format("{}, {} at ${:.2f} an hour", format_hours(bill), format_dollars(bill), bill.dollars_per_hour);
    };
    return line("machine",
                fmt::format("{} of {}: {}{}", count_of(p.nodes, "node"), p.machine, count_of(p.gpus, "GPU"),
                            p.ranks < p.gpus ? fmt::format(", of which the case can use {}", p.ranks) : "")) +
           line("decomposition", p.decomposition) +
           line("memory", fmt::format("{} of {} on each GPU: it {}", format_bytes(p.bytes_per_gpu),
                                      format_bytes(p.usable_bytes_per_gpu), p.fits() ? "fits" : "DOES NOT FIT")) +
           line("sent each step",
                fmt::format("{} over NVLink, {} over the network", format_bytes(p.nvlink_bytes_per_step),
                            format_bytes(p.network_bytes_per_step))) +
           line("step",
                fmt::format("{}, of which {} waits for NVLink and {} for the network", format_duration(p.step.total()),
                            format_duration(p.step.nvlink), format_duration(p.step.network))) +
           line("checkpoint", fmt::format("stalls the run for {}, is committed after {}, and is best every {}",
                                          format_duration(p.checkpoint.stall), format_duration(p.checkpoint.duration),
                                          format_duration(p.checkpoint_interval))) +
           (p.output ? line("output", describe(*p.output)) : "") + line("on demand", priced(p.on_demand)) +
           line("on Spot", priced(p.spot) + ", with lost work");
  }

  std::string table() const {
    const auto row = [](const auto&... cells) {
      return fmt::format("{:<15} {:>4} {:>9} {:>4} {:>9} {:>9} {:>9} {:>10} {:>10} {:>11} {:>10} {:>11} {:>10}  {}\n",
                         cells...);
    };
    std::string text = row("", "", "memory", "", "NVLink", "network", "time", "checkpoint", "best", "on demand", "",
                           "on Spot", "", "") +
                       row(count_of(request_.nodes, "node") + " of", "GPUs", "per GPU", "fits", "per step", "per step",
                           "per step", "time", "interval", "time", "price", "time", "price", "decomposition");
    for (const Prediction& p : predictions_) {
      const auto shown = [&](const std::string& cell) { return p.fits() ? cell : "-"; };
      text += row(p.machine, p.gpus, format_bytes(p.bytes_per_gpu), p.fits() ? "yes" : "no",
                  format_bytes(p.nvlink_bytes_per_step), format_bytes(p.network_bytes_per_step),
                  shown(format_duration(p.step.total())), shown(format_duration(p.checkpoint.duration)),
                  shown(format_duration(p.checkpoint_interval)), shown(format_hours(p.on_demand)),
                  shown(format_dollars(p.on_demand)), shown(format_hours(p.spot)), shown(format_dollars(p.spot)),
                  p.decomposition);
    }
    if (cheapest() == nullptr) return text;
    const auto recommend = [&](const char* label, const Prediction& p) {
      return fmt::format("{} {}: {}, {} in {}\n", label, request_.spot ? "on Spot" : "on demand", p.machine,
                         format_dollars(bill(p)), format_hours(bill(p)));
    };
    return text + "\n" + recommend("Cheapest", *cheapest()) + recommend("Fastest", *fastest());
  }

  std::string advice() const {
    const auto fitting = std::find_if(predictions_.begin(), predictions_.end(), std::mem_fn(&Prediction::fits));
    if (fitting == predictions_.end()) return advice_on_fitting();
    if (!fitting->on_demand.ends()) return "It would take over a century.\n";
    return fmt::format("On Spot it would never end: a checkpoint takes {}, and some node is preempted every {}.\n",
                       format_duration(fitting->checkpoint.duration),
                       format_duration(case_.checkpoints.mean_seconds_between_preemptions / request_.nodes));
  }

  /// Says how many nodes of the machine with the most memory the case needs. Halos make a few more nodes necessary than
  /// the ratio of sizes says.
  std::string advice_on_fitting() const {
    const Prediction& roomiest = *std::max_element(
        predictions_.begin(), predictions_.end(),
        [](const auto& a, const auto& b) { return a.usable_bytes_per_gpu * a.gpus < b.usable_bytes_per_gpu * b.gpus; });
    const method::Machine& machine = catalogue_.named(roomiest.machine);
    for (Prediction p = roomiest; p.ranks == p.gpus && p.usable_bytes_per_gpu > 0;) {
      const double nodes = std::ceil(p.nodes * p.bytes_per_gpu / p.usable_bytes_per_gpu);
      if (nodes > PlanRequest::most_nodes) break;
      p = on(machine, static_cast<int>(nodes));
      if (!p.fits()) continue;
      int fewest = p.nodes;  // Some counts cut a box into better bricks than the last one did.
      while (fewest > 1 && on(machine, fewest - 1).fits()) --fewest;
      return fmt::format("It would fit with --machine {} --nodes {}.\n", p.machine, fewest);
    }
    return fmt::format("It fits on no number of {} that it could use.\n", machine.name);
  }

  Json json_of(const Prediction& p) const {
    const auto priced = [](const Bill& bill) {
      return Json{{"dollars_per_hour", bill.dollars_per_hour}, {"hours", bill.hours}, {"dollars", bill.dollars()}};
    };
    Json json{{"machine", p.machine},
              {"nodes", p.nodes},
              {"gpus", p.gpus},
              {"ranks", p.ranks},
              {"size", outline_.size},
              {"decomposition", p.decomposition},
              {"fits", p.fits()},
              {"bytes_per_gpu", std::round(p.bytes_per_gpu)},
              {"usable_bytes_per_gpu", std::round(p.usable_bytes_per_gpu)},
              {"nvlink_bytes_per_step", std::round(p.nvlink_bytes_per_step)},
              {"network_bytes_per_step", std::round(p.network_bytes_per_step)},
              {"seconds_per_step", p.step.total()},
              {"step_seconds", {{"gpu", p.step.gpu}, {"nvlink", p.step.nvlink}, {"network", p.step.network}}},
              {"steps", static_cast<Index>(steps_)},
              {"checkpoint_bytes", outline_.checkpoint_bytes},
              {"checkpoint_stall_seconds", p.checkpoint.stall},
              {"checkpoint_seconds", p.checkpoint.duration},
              {"checkpoint_interval_seconds", p.checkpoint_interval},
              {"spot", request_.spot}};
    if (outline_.solids > 0) json["solids"] = outline_.solids;
    if (!p.cut.empty()) json["cut"] = p.cut;
    if (p.output)
      json.update({{"output_seconds", p.output->seconds}, {"host_bytes_per_gpu", std::round(p.output->host_bytes)}});
    json.update(priced(bill(p)));
    json.update({{"on_demand", priced(p.on_demand)},
                 {"on_spot", priced(p.spot)},
                 {"prices", catalogue_.prices},
                 {"times_are", "predicted"},
                 {"caveat", caveat_},
                 {"calibration", calibration_.notes}});
    return json;
  }

  const PlanRequest& request_;
  run::Case case_;
  method::Outline outline_;
  method::Catalogue catalogue_;
  Calibration calibration_;
  method::ExpectedDt dt_;
  double steps_;
  std::string caveat_;
  std::vector<Prediction> predictions_;
};

}  // namespace

std::string plan(const PlanRequest& request) {
  const Plan result(request);
  return request.as_json ? result.json().dump(2, ' ', false, Json::error_handler_t::replace) + '\n' : result.text();
}

}  // namespace a2::plan
