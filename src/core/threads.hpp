// The one way in which work is shared among threads.
#pragma once

#include <cstdint>

namespace exactops {

// How many threads to ask for, where `allowed` is as Options::threads and at most `useful` would
// have work.
int count_threads(int allowed, std::int64_t useful);

using TeamMember = void (*)(const void* state, int index, int team_size);
void run_team(int threads, TeamMember member, const void* state);

// Calls member(index, team_size) on each thread of a team, in the default floating-point state, and
// rethrows the first exception. The team may be smaller than asked for.
template <class Member>
void run_team(int threads, const Member& member) {
  const TeamMember call = [](const void* state, int index, int team_size) {
    (*static_cast<const Member*>(state))(index, team_size);
  };
  run_team(threads, call, &member);
}

}  // namespace exactops
