// Reads the subscripts of `einsum`.
#include <algorithm>

#include "base/lists.hpp"
#include "ops/contraction.hpp"

namespace gyre::core {
namespace {

/// The greedy order takes n^3 steps.
constexpr size_t kMostEinsumOperands = 256;

/// A letter's label is its place here, which is the order of an implicit result. The axes of `...` have the
/// labels after these, aligned at their ends.
constexpr std::string_view kSubscriptLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
constexpr int kLetterCount = kSubscriptLetters.size();
static_assert(kLetterCount + kMaxRank <= kLabelCount);

/// Those of one tensor.
struct EinsumSubscripts {
  Labels letters;
  /// How many letters come before the `...`, if there is one.
  std::optional<size_t> ellipsis;

  /// With so many axes for the `...`.
  Labels labels(int broadcastAxes) const {
    const size_t before = ellipsis.value_or(0);
    return joined(joined(part(letters, 0, before), axisRange(kLabelCount - broadcastAxes, kLabelCount)),
                  part(letters, before));
  }
};

class EinsumReader {
 public:
  explicit EinsumReader(const Arguments& arguments)
      : emitter_(arguments.emitter), text_(arguments.attrs.text("subscripts")) {
    const size_t arrow = text_.find("->");
    readOperands(text_.substr(0, arrow), arguments.operands);
    result_ = arrow == std::string_view::npos ? implicitResult() : explicitResult(text_.substr(arrow + 2));
  }

  Term sum() const {
    const Term result = contraction_.sumTo(result_);
    if (result.rank() > kMaxRank)
      reject(ErrorCode::shape,
             text("the result would be ", result.type(), ", with more than ", kMaxRank, " axes"));
    return result;
  }

 private:
  [[noreturn]] void reject(ErrorCode code, std::string_view cause) const {
    constexpr size_t kLongestQuote = 100;
    size_t length = std::min(text_.size(), kLongestQuote);
    // A character of several bytes is not cut in two.
    while (length > 0 && length < text_.size() && (text_[length] & 0xC0) == 0x80) --length;
    refuse(emitter_, code, "in '", text_.substr(0, length), length < text_.size() ? "…', " : "', ", cause);
  }

  EinsumSubscripts read(std::string_view written) const {
    EinsumSubscripts subscripts;
    for (size_t place = 0; place < written.size(); ++place) {
      const size_t label = kSubscriptLetters.find(written[place]);
      if (label != std::string_view::npos) {
        subscripts.letters.push_back(static_cast<int>(label));
      } else if (written.substr(place, 3) == "..." && !subscripts.ellipsis) {
        subscripts.ellipsis = subscripts.letters.size();
        place += 2;
      } else if (written[place] != ' ') {
        reject(ErrorCode::value, text("character ", written.data() - text_.data() + place + 1,
                                      " is out of place: a tensor has only letters, and at most one '...'"));
      }
    }
    return subscripts;
  }

  void readOperands(std::string_view written, const Terms& operands) {
    const size_t count = std::count(written.begin(), written.end(), ',') + 1;
    if (count != operands.size())
      reject(ErrorCode::value, text("there are subscripts for ", count, " operands, not ", operands.size()));
    if (count > kMostEinsumOperands)
      reject(ErrorCode::limit, text(count, " operands are past the limit of ", kMostEinsumOperands));
    for (size_t place = 0; place < count; ++place) {
      const size_t end = std::min(written.find(','), written.size());
      addOperand(read(written.substr(0, end)), operands[place], place);
      written.remove_prefix(std::min(end + 1, written.size()));
    }
  }

  void addOperand(const EinsumSubscripts& subscripts, Term x, size_t place) {
    const size_t letters = subscripts.letters.size(), rank = x.shape().size();
    if (subscripts.ellipsis ? letters > rank : letters != rank)
      reject(ErrorCode::shape, text("operand ", place, " has ", letters, " subscripts, but is ", x.type()));
    const auto broadcastAxes = static_cast<int>(rank - letters);
    broadcastAxes_ = std::max(broadcastAxes_, broadcastAxes);
    for (const int letter : subscripts.letters) ++uses_[letter];
    const Labels labels = subscripts.labels(broadcastAxes);
    if (const std::optional<int> axis = contraction_.add(x, labels)) {
      const int label = labels[*axis];
      const auto first = std::find(labels.begin(), labels.end(), label) - labels.begin();
      reject(ErrorCode::shape,
             text("'", nameOfLabel(label), "' has the size ", x.shape()[*axis], " in operand ", place, ", ",
                  x.type(), ", but ", first < *axis ? x.shape()[first] : contraction_.sizeOf(label),
                  " before that"));
    }
  }

  static std::string_view nameOfLabel(int label) {
    return label < kLetterCount ? kSubscriptLetters.substr(label, 1) : "...";
  }

  Labels implicitResult() const {
    EinsumSubscripts subscripts;
    for (int letter = 0; letter < kLetterCount; ++letter) {
      if (uses_[letter] == 1) subscripts.letters.push_back(letter);
    }
    return subscripts.labels(broadcastAxes_);
  }

  Labels explicitResult(std::string_view written) const {
    const EinsumSubscripts subscripts = read(written);
    Labels seen;
    for (const int letter : subscripts.letters) {
      if (uses_[letter] == 0 || contains(seen, letter)) {
        reject(ErrorCode::value, text("the result has '", nameOfLabel(letter),
                                      uses_[letter] == 0 ? "', which no operand has" : "' twice"));
      }
      seen.push_back(letter);
    }
    if (broadcastAxes_ > 0 && !subscripts.ellipsis)
      reject(ErrorCode::value, "the result needs a '...' for the axes that have no letter");
    return subscripts.labels(broadcastAxes_);
  }

  const Emitter& emitter_;
  std::string_view text_;
  Contraction contraction_;
  std::array<int, kLetterCount> uses_{};
  int broadcastAxes_ = 0;
  Labels result_;
};

}  // namespace

Term expandEinsum(const Arguments& arguments) { return EinsumReader(arguments).sum(); }

}  // namespace gyre::core
