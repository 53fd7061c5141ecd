// Checkpoints and snapshots of arrays that are divided at random into boxes. Each value is its own place in
// the whole array, so a misplaced one gives away where it came from.
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "base/ticker.hpp"
#include "io/state/checkpoint_reader.hpp"
#include "io/state/snapshots.hpp"
#include "tests/support/scratch_folder.hpp"

namespace a2::test {
namespace {

/// The places in the whole array of the values in a box.
std::vector<double> places_in(const io::Box& box, const io::Shape& shape) {
  std::vector<double> places{0};
  for (int axis = 0; axis < box.axes(); ++axis) {
    for (const double outer : std::exchange(places, {})) {
      for (Index n = box[axis].begin; n < box[axis].end; ++n)
        places.push_back(outer * static_cast<double>(shape[axis]) + static_cast<double>(n));
    }
  }
  return places;
}

io::DistributedArray numbered_array(const std::string& name, const io::Shape& shape, const io::Box& box,
                                    io::Precision precision = io::Precision::full) {
  const auto get = [=](Range rows, std::span<double> values) {
    std::ranges::copy(places_in(box.with(0, rows), shape), values.begin());
  };
  return {name, shape, box, get, nullptr, precision};
}

class RandomBoxes : public testing::Test {
 protected:
  Index below(Index limit) { return static_cast<Index>(random_() % limit); }

  io::Shape random_shape(Index axes) {
    io::Shape shape(axes);
    for (Index& extent : shape) extent = 1 + below(9);
    return shape;
  }

  /// Bisects an array at random, so the boxes need not line up, and some are empty.
  std::vector<io::Box> divide(const io::Shape& shape, Index parts) {
    std::vector boxes{io::Box::whole(shape)};
    while (std::ssize(boxes) < parts) {
      io::Box& box = boxes[below(std::ssize(boxes))];
      const auto axis = static_cast<int>(below(box.axes()));
      const Index cut = box[axis].begin + below(box[axis].size() + 1);
      const io::Box upper = box.with(axis, {cut, box[axis].end});
      box = box.with(axis, {box[axis].begin, cut});
      boxes.push_back(upper);
    }
    return boxes;
  }

  /// Commits a checkpoint of the array "q", and returns its manifest as read back.
  io::Manifest store(const io::Shape& shape, const std::vector<io::Box>& boxes,
                     io::Precision precision = io::Precision::full) const {
    std::filesystem::remove_all(checkpoint.folder());
    std::filesystem::create_directories(checkpoint.folder());
    io::Manifest manifest;
    manifest.arrays["q"] = {shape, precision, true};
    for (int rank = 0; rank < std::ssize(boxes); ++rank) {
      manifest.shards.push_back(io::write_checked_shard(checkpoint.folder() / io::Checkpoint::shard_name(rank), rank,
                                                        {numbered_array("q", shape, boxes[rank], precision)}));
    }
    checkpoint.commit(manifest);
    return checkpoint.verify_all();
  }

  /// What a rank that holds this box of "q" is given.
  std::vector<double> load(const io::Manifest& manifest, const io::Shape& shape, const io::Box& box) const {
    std::vector<double> loaded;
    const auto put = [&](Range /*rows*/, std::span<const double> values) {
      loaded.insert(loaded.end(), values.begin(), values.end());
    };
    io::CheckpointReader(checkpoint, manifest).load({"q", shape, box, nullptr, put});
    return loaded;
  }

  ScratchFolder folder;
  io::Checkpoint checkpoint{folder.path(), 0};

 private:
  std::mt19937_64 random_{2};
};

TEST_F(RandomBoxes, ACheckpointLoadsUnderAnyOtherDecomposition) {
  for (int trial = 0; trial < 40; ++trial) {
    const io::Shape shape = random_shape(1 + trial % 4);
    const io::Precision precision =
        std::array{io::Precision::full, io::Precision::single, io::Precision::integer}[trial % 3];
    const io::Manifest manifest = store(shape, divide(shape, 1 + below(8)), precision);
    EXPECT_EQ(manifest.arrays.at("q").precision, precision);
    for (const io::Box& box : divide(shape, 1 + below(8)))
      ASSERT_EQ(load(manifest, shape, box), places_in(box, shape)) << "trial " << trial;
  }
}

TEST_F(RandomBoxes, SoDoesOneOfManyPiecesOrOfMoreShardsThanStayOpen) {
  const io::Shape large{7, 300, 400};
  const io::Box most{{1, 7}, {0, 300}, {3, 399}};
  EXPECT_TRUE(load(store(large, divide(large, 5)), large, most) == places_in(most, large));

  const io::Shape wide{2, 100};
  std::vector<io::Box> columns;
  columns.reserve(wide[1]);
  for (Index i = 0; i < wide[1]; ++i) columns.push_back({{0, 2}, {i, i + 1}});
  EXPECT_EQ(load(store(wide, columns), wide, io::Box::whole(wide)), places_in(io::Box::whole(wide), wide));
}

TEST_F(RandomBoxes, AReadNeedsOnlyTheShardsThatOverlapIt) {
  for (int trial = 0; trial < 10; ++trial) {
    const io::Shape shape = random_shape(3);
    const io::Manifest manifest = store(shape, divide(shape, 8));
    const io::Box box = divide(shape, 3).front();
    for (const io::Shard& shard : manifest.shards) {
      if (overlap(shard.box_of("q"), box).empty()) std::filesystem::remove(checkpoint.folder() / shard.file);
    }
    ASSERT_EQ(load(manifest, shape, box), places_in(box, shape)) << "trial " << trial;
  }
}

TEST_F(RandomBoxes, FlattenedRowsLoadIntoBoxesAndOtherShapesDoNot) {
  const io::Shape shape{6, 2, 3, 5};
  const io::Shape flattened{6, 30};
  const io::Manifest manifest =
      store(flattened, {io::Box::of_rows(flattened, {0, 4}), io::Box::of_rows(flattened, {4, 6})});
  for (const io::Box& box : divide(shape, 6)) EXPECT_EQ(load(manifest, shape, box), places_in(box, shape));
  EXPECT_THAT(load(manifest, {6, 2, 3, 4}, io::Box::whole({6, 2, 3, 4})), testing::IsEmpty());
}

TEST_F(RandomBoxes, AGapBetweenShardsIsDamage) {
  const io::Shape shape{4, 4};
  const io::Manifest manifest = store(shape, {{{0, 4}, {0, 2}}, {{0, 3}, {2, 4}}});
  EXPECT_THROW(load(manifest, shape, io::Box::whole(shape)), io::DamagedCheckpoint);
}

TEST_F(RandomBoxes, ASnapshotShowsWholeArrays) {
  for (Index step = 0; step < 10; ++step) {
    const io::Shape cells = random_shape(3);
    const io::Shape vectors{cells[0], cells[1], cells[2], 3};
    io::Tables faces;
    for (int axis = 0; axis < 3; ++axis) {
      std::vector<double>& along = faces["zyx"[axis] + std::string("_faces")];
      along.resize(cells[axis] + 1);
      std::iota(along.begin(), along.end(), 0);
    }
    const std::vector<io::Box> boxes = divide(cells, 1 + below(8));
    io::AsyncWriter writer(folder.path(), std::nullopt);
    writer.write([&] {
      for (int rank = 0; rank < std::ssize(boxes); ++rank) {
        const std::vector fields{
            numbered_array("velocity", vectors, boxes[rank].with_last({0, 3}), io::Precision::single),
            numbered_array("pressure", cells, boxes[rank], io::Precision::single)};
        io::SnapshotSeries(folder.path(), faces).add({step, 0, 0, fields, boxes}, rank, writer);
      }
    });
    while (writer.is_busy()) sleep_for(1e-3);
    ASSERT_EQ(writer.failure(), "");
    const io::Hdf5File file(folder.path() / (io::step_name(step) + ".h5"), io::Hdf5File::Mode::read);
    EXPECT_EQ(file.read_array("pressure"), places_in(io::Box::whole(cells), cells));
    EXPECT_EQ(file.read_array("velocity"), places_in(io::Box::whole(vectors), vectors));
  }
}

}  // namespace
}  // namespace a2::test
