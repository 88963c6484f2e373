#ifndef __EMSCRIPTEN__

#include <gtest/gtest.h>

#include <atomic>
#include <stdexcept>
#include <thread>
#include <vector>

#include "threads/pool.hpp"

namespace gyre::core {
namespace {

void checkEachTaskRunsOnce(Workers& pool, size_t tasks) {
  std::vector<int> runs(tasks);
  std::vector<std::atomic<int>> users(pool.count());
  pool.run(tasks, [&](size_t index, size_t worker) {
    EXPECT_EQ(++users.at(worker), 1);
    ++runs[index];
    --users[worker];
  });
  EXPECT_EQ(runs, std::vector<int>(tasks, 1));
}

TEST(ThreadPool, RunsEachTaskOnceOnAWorkerOfItsOwn) {
  const auto pool = makeThreadPool(4);
  EXPECT_EQ(pool->count(), 4U);
  for (size_t tasks = 0; tasks < 200; ++tasks) checkEachTaskRunsOnce(*pool, tasks);
}

TEST(ThreadPool, WakesSleepingThreads) {
  const auto pool = makeThreadPool(3);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  std::atomic<int> arrived = 0;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  pool->run(3, [&](size_t, size_t) {
    for (++arrived; arrived < 3 && std::chrono::steady_clock::now() < deadline;) std::this_thread::yield();
    EXPECT_EQ(arrived, 3);
  });
}

TEST(ThreadPool, RethrowsAndWorksOn) {
  const auto pool = makeThreadPool(3);
  const auto failing = [](size_t index, size_t) {
    if (index % 7 == 3) throw std::runtime_error("task");
  };
  EXPECT_THROW(pool->run(100, failing), std::runtime_error);
  checkEachTaskRunsOnce(*pool, 100);
}

TEST(ThreadPool, ServesNestedAndConcurrentCallers) {
  const auto pool = makeThreadPool(3);
  const auto caller = [&] {
    for (int round = 0; round < 30; ++round)
      pool->run(4, [&](size_t, size_t) { checkEachTaskRunsOnce(*pool, 9); });
  };
  std::thread other(caller);
  caller();
  other.join();
}

}  // namespace
}  // namespace gyre::core

#endif
