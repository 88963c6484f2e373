#include "io/file_header.hpp"

#include <array>
#include <cstring>

#include "io/graph_file.hpp"

namespace gyre::core {
namespace {

constexpr size_t kChecksumOffset = sizeof(uint32_t);  // within the header

/// The CRC-32 of zlib and PNG, eight bytes at a time.
class Crc32 {
 public:
  void add(Bytes bytes) {
    static const Tables tables = makeTables();
    for (; bytes.size() >= 8; bytes = bytes.subspan(8)) {
      uint64_t word = 0;
      std::memcpy(&word, bytes.data(), 8);
      word ^= state_;
      state_ = 0;
      for (size_t index = 0; index < 8; ++index) state_ ^= tables[7 - index][word >> (8 * index) & 0xFF];
    }
    for (const std::byte byte : bytes) {
      state_ = tables[0][(state_ ^ std::to_integer<uint32_t>(byte)) & 0xFF] ^ state_ >> 8;
    }
  }

  uint32_t value() const { return ~state_; }

 private:
  using Tables = std::array<std::array<uint32_t, 256>, 8>;

  /// Entry `[k][b]` is the remainder of byte `b` followed by `k` zero bytes.
  [[gnu::noinline]] static Tables makeTables() {
    Tables tables{};
    for (uint32_t byte = 0; byte < 256; ++byte) {
      uint32_t remainder = byte;
      for (auto& table : tables) {
        for (int bit = 0; bit < 8; ++bit) remainder = remainder >> 1 ^ (remainder & 1 ? 0xEDB88320 : 0);
        table[byte] = remainder;
      }
    }
    return tables;
  }

  uint32_t state_ = UINT32_MAX;
};

const uint8_t* startOf(Bytes bytes) { return reinterpret_cast<const uint8_t*>(bytes.data()); }

flatbuffers::Verifier verifierFor(Bytes bytes) {
  flatbuffers::Verifier::Options options;
  // No table is shorter than four bytes, so only a file that visits some again and again has more.
  options.max_tables = static_cast<flatbuffers::uoffset_t>(bytes.size() / 4);
  return flatbuffers::Verifier(startOf(bytes), bytes.size(), options);
}

bool hasIdentifier(Bytes bytes) {
  return bytes.size() >= FLATBUFFERS_MIN_BUFFER_SIZE && schema::FileBufferHasIdentifier(bytes.data());
}

/// Trusts nothing else in the file, whose schema may be a later one. Null if the header is not there.
const schema::Header* findHeader(Bytes bytes) {
  if (!hasIdentifier(bytes)) return nullptr;
  flatbuffers::Verifier verifier = verifierFor(bytes);
  if (verifier.VerifyOffset(0) == 0) return nullptr;
  const auto* root = flatbuffers::GetRoot<flatbuffers::Table>(bytes.data());
  if (!root->VerifyTableStart(verifier) || !root->VerifyFieldRequired<schema::Header>(
                                               verifier, schema::File::VT_HEADER, alignof(schema::Header))) {
    return nullptr;
  }
  return schema::GetFile(bytes.data())->header();
}

size_t checksumPlace(Bytes bytes, const schema::Header* header) {
  return reinterpret_cast<const std::byte*>(header) - bytes.data() + kChecksumOffset;
}

uint32_t checksumOf(Bytes bytes, size_t place) {
  constexpr std::array<std::byte, sizeof(uint32_t)> kZeros{};
  Crc32 crc;
  crc.add(bytes.first(place));
  crc.add(kZeros);
  crc.add(bytes.subspan(place + kZeros.size()));
  return crc.value();
}

}  // namespace

void sealGraphFile(std::span<std::byte> bytes) {
  const schema::Header* header = findHeader(bytes);
  if (header == nullptr) return;
  const size_t place = checksumPlace(bytes, header);
  const uint32_t checksum = checksumOf(bytes, place);
  std::memcpy(&bytes[place], &checksum, sizeof checksum);
}

const schema::File& verifiedFile(Bytes bytes) {
  if (bytes.empty()) fail(ErrorCode::file, "the graph file is empty");
  if (!hasIdentifier(bytes)) fail(ErrorCode::file, "this is not a .gyre file: it lacks the identifier GYRE");
  const schema::Header* header = findHeader(bytes);
  if (header == nullptr || header->version() == 0) {
    fail(ErrorCode::file, "the graph file is damaged or cut short: its header cannot be read");
  }
  const bool intact = header->checksum() == checksumOf(bytes, checksumPlace(bytes, header));
  if (header->version() > kFileVersion) {
    fail(ErrorCode::file, "the graph file has format version ", header->version(),
         ", and this Gyre reads up to ", kFileVersion, ": it ", intact ? "" : "is damaged, or ",
         "needs a newer Gyre");
  }
  if (!intact) fail(ErrorCode::file, "the graph file is damaged or cut short: its checksum does not match");
  flatbuffers::Verifier verifier = verifierFor(bytes);
  if (!schema::VerifyFileBuffer(verifier))
    fail(ErrorCode::file, "the graph file is damaged: an offset is invalid");
  return *schema::GetFile(bytes.data());
}

}  // namespace gyre::core
