#pragma once

namespace cutune::os {

/// After this call, the first SIGINT or SIGTERM only requests a stop, so that measurements can be
/// saved. The second terminates the program. Likewise, a closed pipe only fails the write.
void catch_interrupts();

/// Throws Interrupted once a stop has been requested. Every wait for a `Subprocess` calls this.
void throw_if_interrupted();

}  // namespace cutune::os
