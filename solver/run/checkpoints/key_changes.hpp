// Which keys a resumed run may change. A change that is accepted acts, from the step of the checkpoint on.
#pragma once

#include "io/state/summary.hpp"
#include "solver/run/case.hpp"

namespace a2::run {

/// The changes from a checkpoint's settings to the case's.
std::vector<io::KeyChange> changes_since(const io::Manifest& checkpoint, const Case& run_case);

/// The changes in a record that the checkpoint does not hold.
std::vector<io::KeyChange> changes_after(const io::RunRecord& record, const io::Manifest& checkpoint);

/// The change to one key; null if it has not changed.
const io::KeyChange* change_of(const std::vector<io::KeyChange>& changes, std::string_view key);

/// The parameters that differ from those of the run's last invocation. They only explain the changes of keys.
std::vector<io::KeyChange> changed_parameters(const io::RunRecord& record, const Case& run_case);

/// Throws `InputError` if the changes make it another case. A method may still object to the rest.
void refuse_other_case(const std::vector<io::KeyChange>& changes, const io::Manifest& checkpoint, const Case& run_case,
                       const Path& run_folder);

/// Throws `InputError` if `initial.from` or `initial.file` names another start than the one that this began from.
void refuse_other_origin(const std::vector<io::KeyChange>& changes, const Case& run_case, const io::RunRecord& record,
                         const Path& run_folder);

/// Guards a run that had reached an `ending` beyond its checkpoint, under the `former` changes. The output of those
/// steps is about to be dropped, so this throws `InputError` unless they would be taken again just as they were.
void refuse_other_repeat(const std::vector<io::KeyChange>& changes, const std::vector<io::KeyChange>& former,
                         const Case& run_case, const io::Summary& ending, const Path& run_folder);

/// Throws `InputError` if the resumed method has no step left to take, and some of the changes would need one.
void refuse_idle_changes(const std::vector<io::KeyChange>& changes, const Case& run_case, const method::Method& method,
                         const io::RunRecord& record, const Path& run_folder);

/// Describes a change, as "time.dt was 0.1, and is now 0.01".
std::string describe(const io::KeyChange& change);

}  // namespace a2::run
