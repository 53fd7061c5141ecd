// What a run's output asks of the hosts and the disk, counted without running it.
#pragma once

namespace a2::method {

struct OutputWork {
  /// One frame, or the files that end a run.
  struct Write {
    double copied_bytes = 0;    ///< What each rank copies to its host, while the run waits.
    double file_bytes = 0;      ///< What all ranks write.
    double writer_seconds = 0;  ///< The time for which a writer's thread orders and formats it.
  };

  Write frame;
  Write last_files;
  double host_bytes = 0;  ///< A rank's staging buffers on its host, those of checkpoints included.
};

}  // namespace a2::method
