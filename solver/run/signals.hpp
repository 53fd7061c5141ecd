#pragma once

namespace a2 {

/// From here on SIGUSR1, SIGTERM and SIGINT ask for a checkpoint and a stop, instead of ending the process.
void catch_stop_signals();

/// On this rank. Signals reach ranks at different steps, so they must agree on where to stop.
bool stop_was_requested();

}  // namespace a2
