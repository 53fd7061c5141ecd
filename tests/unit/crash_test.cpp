// Files that a crash cut short.
#include <gmock/gmock.h>

#include "io/journalled_file.hpp"
#include "io/table.hpp"
#include "tests/support/numbers.hpp"
#include "tests/support/scratch_folder.hpp"

namespace a2::test {
namespace {

class Crashes : public testing::Test {
 protected:
  /// Makes the same random writes to the file and to a string.
  void scribble(JournalledFile& file, std::string& model) {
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
  Path journal = JournalledFile::journal_of(path);
};

TEST_F(Crashes, AJournalledFileShowsItsLastCommitToAllButItsWriter) {
  JournalledFile file(path);
  std::string model;
  for (int round = 0; round < 30; ++round) {
    const std::string committed = model;
    scribble(file, model);
    const std::size_t offset = dice.between(0, static_cast<int>(model.size()));
    std::string seen(model.size() - offset, '?');
    file.read(offset, seen);
    ASSERT_EQ(seen, model.substr(offset));
    ASSERT_EQ(read_file(path, committed.size()), committed);
    model.resize(model.size() - dice.between(0, 1) * model.size() / 4);
    file.resize(model.size());
    file.commit();
    ASSERT_EQ(read_file(path), model);
  }
}

TEST_F(Crashes, ACommitCutShortAnywhereIsUndoneOrCompleted) {
  std::string after;
  JournalledFile file(path);
  scribble(file, after);
  file.commit();
  const std::string before = after;
  scribble(file, after);
  const std::string uncommitted = read_file(path);
  // A second name keeps the journal's bytes when the commit removes it.
  write_file(journal, "");
  std::filesystem::create_hard_link(journal, folder.path() / "kept");
  file.commit();
  const std::string whole_journal = read_file(folder.path() / "kept");

  const auto recovered = [&](const std::string& bytes, const std::string& journal_bytes) {
    write_file(path, bytes);
    write_file(journal, journal_bytes);
    const JournalledFile reopened(path);
    return read_file(path);
  };
  for (std::size_t cut = 0; cut < whole_journal.size(); cut += 509) {
    ASSERT_TRUE(recovered(uncommitted, whole_journal.substr(0, cut)).starts_with(before));
    const std::size_t applied = std::min(cut, uncommitted.size());
    ASSERT_EQ(recovered(after.substr(0, applied) + uncommitted.substr(applied), whole_journal), after);
  }
  EXPECT_FALSE(std::filesystem::exists(journal));
}

TEST_F(Crashes, AHistoryDropsWhatFollowsItsCheckpoint) {
  const std::string kept = "step,time,x\n0,0,1\n# a note\n10,1,2\n";
  for (const std::string& rest :
       {std::string("20,2,3\n30,3,4\n"), std::string("2"), std::string("3,4\n").insert(0, 99, '\0')}) {
    write_file(path, kept + rest);
    History history(path, 15);
    history.append(20, 2, {{"x", 5}});
    EXPECT_EQ(read_file(path), kept + "20,2,5\n");
  }
}

}  // namespace
}  // namespace a2::test
