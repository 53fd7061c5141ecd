// Files that a crash cut short.
#include <gmock/gmock.h>

#include <set>

#include "io/files/journalled_file.hpp"
#include "io/files/table.hpp"
#include "tests/support/numbers.hpp"
#include "tests/support/scratch_folder.hpp"

namespace a2::test {
namespace {

class Crashes : public testing::Test {
 protected:
  /// Makes the same random writes to the file and to a string.
  void scribble(io::JournalledFile& file, std::string& model) {
    for (int write = 0; write < 6; ++write) {
      const std::string bytes(dice.between(1, 6000), static_cast<char>(dice.between('a', 'z')));
      const std::size_t offset = dice.between(0, static_cast<int>(model.size()));
      file.write(offset, bytes);
      model.replace(offset, bytes.size(), bytes);
    }
  }

  Dice dice{4};
  ScratchFolder folder;
  Path path = folder.path() / "file";
  Path journal = io::JournalledFile::journal_of(path);
};

TEST_F(Crashes, AJournalledFileShowsItsLastCommitToAllButItsWriter) {
  io::JournalledFile file(path);
  std::string model;
  for (int round = 0; round < 30; ++round) {
    const std::string committed = model;
    scribble(file, model);
    const std::size_t offset = dice.between(0, static_cast<int>(model.size()));
    std::string seen(model.size() - offset, '?');
    file.read(offset, seen);
    ASSERT_EQ(seen, model.substr(offset));
    ASSERT_EQ(io::read_file(path, committed.size()), committed);
    model.resize(model.size() - dice.between(0, 1) * model.size() / 4);
    file.resize(model.size());
    file.commit();
    ASSERT_EQ(io::read_file(path), model);
  }
}

TEST_F(Crashes, ACommitSparesWhatOthersWroteInThePageThatItChanges) {
  io::JournalledFile file(path);
  file.write(0, std::string(5000, 'a'));
  file.commit();
  file.write(4998, "bbbb");
  file.reserve(5002, 3);
  io::File(path, io::File::Mode::update).write_at(5002, "ccc");
  file.commit();
  EXPECT_EQ(io::read_file(path).substr(4996), "aabbbbccc");
  EXPECT_THROW(file.reserve(5004, 1), std::runtime_error);
}

TEST_F(Crashes, ACommitCutShortAnywhereIsUndoneOrCompleted) {
  std::string after;
  io::JournalledFile file(path);
  scribble(file, after);
  file.commit();
  const std::string before = after;
  scribble(file, after);
  const std::string uncommitted = io::read_file(path);
  // A second name keeps the journal's bytes when the commit removes it.
  io::write_file(journal, "");
  std::filesystem::create_hard_link(journal, folder.path() / "kept");
  file.commit();
  const std::string whole_journal = io::read_file(folder.path() / "kept");

  const auto recovered = [&](const std::string& bytes, const std::string& journal_bytes) {
    io::write_file(path, bytes);
    io::write_file(journal, journal_bytes);
    const io::JournalledFile reopened(path);
    return io::read_file(path);
  };
  for (std::size_t cut = 0; cut < whole_journal.size(); cut += 509) {
    ASSERT_TRUE(recovered(uncommitted, whole_journal.substr(0, cut)).starts_with(before));
    const std::size_t applied = std::min(cut, uncommitted.size());
    ASSERT_EQ(recovered(after.substr(0, applied) + uncommitted.substr(applied), whole_journal), after);
  }
  EXPECT_FALSE(std::filesystem::exists(journal));
}

TEST_F(Crashes, OnlyAHistorysLaterAndTornRowsAreRedundant) {
  const std::string zeros(99, '\0');
  const std::string rows = "step,time,x\n0,0,1\n# a note\n10,1," + std::string(600'000, '2') + "\n";
  for (const auto& [rest, is_redundant] : {std::pair<std::string, bool>{"20,2,3\n30,3,", true},
                                           {"2", true},
                                           {zeros + "3,4\n", true},
                                           {"12,1.", false},
                                           {"20,2,3\n# a note\n", false},
                                           {"20,2,3\n5,0.5,1\n", false}}) {
    io::write_file(path, rows + rest);
    const io::KeptPart kept = io::History::scan(path, 15);
    EXPECT_EQ(kept.steps.describe(), "0, 10");
    EXPECT_EQ(kept.bytes, rows.size());
    EXPECT_EQ(kept.rest_is_redundant, is_redundant) << rest;
  }
  io::write_file(path, "step,time,x\r0,0,1\r10,1,2\r");
  EXPECT_FALSE(io::History::scan(path, 15).rest_is_redundant);
  io::write_file(path, rows);
  io::History history(path);
  for (const Index step : {10, 20}) history.append(step, 2, {{"x", 5}});
  history.flush();
  EXPECT_TRUE(io::read_file(path) == rows + "20,2,5\n");
}

TEST_F(Crashes, StoredStepsSayWhichAreMissing) {
  io::StepSet written;
  io::StepSet found;
  std::set<Index> lost;
  for (Index step = 0; step < 3000; step += dice.between(0, 9) == 0 ? dice.between(1, 20) : 7) {
    written.add(step);
    if (dice.between(0, 3) > 0) {
      found.add(step);
    } else if (step <= 2000) {
      lost.insert(step);
    }
  }
  const io::StepSet missing = io::StepSet(written.stored()).up_to(2000).without(found);
  EXPECT_EQ(missing.size(), lost.size());
  for (Index step = 0; step < 3000; ++step) ASSERT_EQ(missing.contains(step), lost.contains(step)) << step;
}

}  // namespace
}  // namespace a2::test
