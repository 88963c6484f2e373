#include <algorithm>
#include <cmath>

#include "io/npy.hpp"
#include "io_support.hpp"

namespace gyre::core::io_test {
namespace {

using namespace std::complex_literals;

std::string fromHex(std::string_view hex) {
  std::string bytes;
  for (size_t index = 0; index < hex.size(); index += 2) {
    bytes += static_cast<char>(std::stoi(std::string(hex.substr(index, 2)), nullptr, 16));
  }
  return bytes;
}

std::string npyFile(std::string_view header, std::string_view data, char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return text("\x93NUMPY", std::string{version, '\0'}, length, header, data);
}

std::string npyOf(std::string_view descr, std::string_view shape, std::string_view data) {
  return npyFile(text("{'descr': '", descr, "', 'fortran_order': False, 'shape': ", shape, ", }\n"), data);
}

Tensor read(std::string_view file) { return readNpy(asBytes(file)); }

struct TypeCase {
  const char* descr;
  const char* littleEndianHex;  ///< as NumPy's `tobytes` gives it
  DType dtype;
  Numbers expected;
};

TEST(Npy, ReadsEveryNumberTypeInBothByteOrders) {
  const std::vector<TypeCase> cases{
      {"b1", "0002", DType::boolean, {0, 1}},
      {"i1", "807f", DType::int32, {-128, 127}},
      {"u1", "807f", DType::int32, {128, 127}},
      {"i2", "feff0201", DType::int32, {-2, 258}},
      {"u2", "feff0201", DType::int32, {65534, 258}},
      {"i4", "feffffff00000100", DType::int32, {-2, 65536}},
      {"u4", "feffffff00000100", DType::uint32, {4294967294.0, 65536}},
      {"i8", "feffffffffffffff0000010000000000", DType::int32, {-2, 65536}},
      {"u8", "feffffff000000000000010000000000", DType::uint32, {4294967294.0, 65536}},
      {"f2", "00be0100ff7b007c", DType::float32, {-1.5, std::ldexp(1, -24), 65504, INFINITY}},
      {"f4", "0000c0bf0000803e", DType::float32, {-1.5, 0.25}},
      {"f8", "000000000000f8bf9a9999999999b93f", DType::float64, {-1.5, 0.1}},
      {"f12", "00000000000000c0ffbf0000", DType::float64, {-1.5}},
      {"f16",
       "00000000000000c0ffbf12345678000000d0ccccccccccccfb3f000000000000",
       DType::float64,
       {-1.5, 0.1}},
      {"f16",
       "0000000000000000000000000080ffbf00000000000000a0999999999999fb3f",
       DType::float64,
       {-1.5, 0.1}},
      {"c8", "0000c0bf0000803e", DType::complex64, {-1.5 + 0.25i}},
      {"c16", "000000000000f8bf9a9999999999b93f", DType::complex128, {-1.5 + 0.1i}},
      {"c32",
       "00000000000000c0ffbf00000000000000d0ccccccccccccfb3f000000000000",
       DType::complex128,
       {-1.5 + 0.1i}},
  };
  for (const TypeCase& entry : cases) {
    std::string data = fromHex(entry.littleEndianHex);
    const size_t part = data.size() / entry.expected.size() / (isComplex(entry.dtype) ? 2 : 1);
    for (const char* order : {"<", ">"}) {
      SCOPED_TRACE(text(order, entry.descr));
      const Tensor tensor =
          read(npyOf(text(order, entry.descr), text("(", entry.expected.size(), ",)"), data));
      EXPECT_EQ(tensor.type().dtype, entry.dtype);
      EXPECT_EQ(numbersOf(tensor.view()), entry.expected);
      for (auto start = data.begin(); start != data.end(); start += part) std::reverse(start, start + part);
    }
  }
}

TEST(Npy, ReadsEveryVersionAndSpellingOfTheHeader) {
  for (const char version : {1, 2, 3}) {
    for (const char* header : {"{'descr': '|u1', 'fortran_order': False, 'shape': (1, 2), }   \n",
                               R"({"shape":(1L,2L,),"fortran_order":False,"descr":"=u1"})"}) {
      const Tensor tensor = read(npyFile(header, "\x07\x09", version));
      EXPECT_EQ(describe(tensor.type()), "int32[1, 2]");
      EXPECT_EQ(numbersOf(tensor.view()), (Numbers{7, 9}));
    }
  }
  EXPECT_EQ(numbersOf(read(npyOf("|u1", "()", "\x07")).view()), Numbers{7});
  EXPECT_EQ(describe(read(npyOf("<f4", "(0, 3)", "")).type()), "float32[0, 3]");
}

TEST(Npy, PutsFortranOrderInRowMajorOrder) {
  std::string data;
  for (int k = 0; k < 4; ++k) {
    for (int j = 0; j < 3; ++j) {
      for (int i = 0; i < 2; ++i) data += static_cast<char>(12 * i + 4 * j + k);
    }
  }
  const Tensor tensor = read(npyFile("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3, 4)}", data));
  for (int index = 0; index < 24; ++index) EXPECT_EQ(tensor.view().at(index).real(), index);
}

TEST(Npy, NarrowsWideIntegersOnlyIfTheyFit) {
  const std::string file = npyOf("<i8", "(1,)", fromHex("0000000001000000"));
  EXPECT_TRUE(refuses([&] { read(file); }, ErrorCode::type, "64-bit"));
  EXPECT_EQ(numbersOf(readNpy(asBytes(file), WideIntegers::asDouble).view()), Numbers{4294967296.0});
}

TEST(Npy, NamesWhatIsWrongWithAFile) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "empty"},
      {"1,2,3\n", "not an .npy file"},
      {"PK\x03\x04", ".npz"},
      {npyFile("{}", "", 4), "version 4"},
      {npyFile("{'descr': '<f4', 'shape': ()}", "1234"), "lacks"},
      {npyOf("|O", "(1,)", "12345678"), "pickled"},
      {npyOf("<U1", "(1,)", "1234"), "text"},
      {npyOf("<M8[s]", "(1,)", "12345678"), "dates"},
      {npyFile("{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': ()}", "1234"), "records"},
      {npyOf("<f4", "(-1,)", ""), "damaged"},
      {npyOf("<f4", "(2,)", "1234"), "needs 8 bytes of data, and there are 4"},
      {npyOf("<f4", "(1,)", "12345678"), "goes on after"},
      {npyOf("<c16", "(1000000000,)", ""), "cut short"},
  };
  for (const auto& entry : cases) {
    EXPECT_TRUE(refuses([&] { read(entry.first); }, ErrorCode::file, entry.second)) << entry.second;
  }
  const std::string whole = npyOf("<f4", "(1,)", "1234");
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_TRUE(refuses([&] { read(whole.substr(0, size)); }, ErrorCode::file, "")) << size;
  }
  for (const char* shape : {"(99999999999999999999,)", "(65536, 65536)", "(1,1,1,1,1,1,1,1,1)"}) {
    EXPECT_TRUE(refuses([&] { read(npyOf("|u1", shape, "1")); }, ErrorCode::limit, "")) << shape;
  }
}

TEST(Npy, WritesWhatNumPyReads) {
  const std::string data = fromHex("0000c0bf0000803e");
  const Buffer file = writeNpy({{DType::float32, {2}}, asBytes(data).data()});
  std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }";
  header.resize(117, ' ');
  EXPECT_EQ(asText({file.data(), file.size()}), npyFile(header + "\n", data));
}

TEST(Npy, ReadsBackEveryTypeAndRank) {
  const std::vector<uint64_t> data(24, 0x0100010001000001);
  for (int dtype = 0; dtype <= static_cast<int>(DType::complex128); ++dtype) {
    for (const Shape& shape : {Shape{}, Shape{Size(0)}, Shape{2, 3, 2}}) {
      const TensorView tensor{{static_cast<DType>(dtype), shape},
                              reinterpret_cast<const std::byte*>(data.data())};
      const Buffer file = writeNpy(tensor);
      const Tensor back = readNpy({file.data(), file.size()});
      EXPECT_EQ(describe(back.type()), describe(tensor.type));
      EXPECT_EQ(numbersOf(back.view()), numbersOf(tensor));
    }
  }
}

}  // namespace
}  // namespace gyre::core::io_test
