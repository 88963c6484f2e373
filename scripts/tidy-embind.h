// Lets clang-tidy read Embind with the host's standard library. Embind expects int64_t to differ from long,
// as it does in wasm32, and nullptr_t to be global.
#include <bits/stdc++.h>

using std::nullptr_t;
#define int64_t long long
#define uint64_t unsigned long long
#include <emscripten/bind.h>
#undef int64_t
#undef uint64_t
