// A peer's run ends after this much zero padding or time, so that endless programs stay cheap.
// The replay that scores its inputs goes much further.
#pragma once

enum { PEER_PADDING = 16 << 10, PEER_MILLISECONDS = 25 };
