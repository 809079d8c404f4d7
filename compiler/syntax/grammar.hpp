// The grammar of .gtm files. A rule wrapped in Keep becomes a node of the parse tree; a rule
// wrapped in Need ends its statement with a message when it does not match.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <tao/pegtl.hpp>

#include "compiler/syntax/advice.hpp"
#include "compiler/syntax/parse.hpp"
#include "compiler/syntax/recover.hpp"

namespace gtm::grammar {

using namespace tao::pegtl;  // NOLINT(google-build-using-namespace)

// clang-format off
enum class Tag : std::uint8_t {
  Root, Name, Number, Operator, Call, Indices, Column, Postfix, Unary, Chain, Pair, Tuple, List,
  Binder, Typed, Doc, Body, Param, Plate, Open, Data, Key, For, Variables, By, Observe, Draw, Let,
  If, Count, Weight, Given, Use, Family, Distribution, Require, Stat, Increment, LogBase,
  LogMarginal, LogDensity, LogLikelihood, Estimate, Support, Origin,
};
// clang-format on

struct Input : memory_input<tracking_mode::lazy> {
  explicit Input(const std::shared_ptr<const Source>& file)
      : memory_input(file->text, file->name), file(file) {}

  [[nodiscard]] std::size_t offset() const { return current() - file->text.data(); }
  [[nodiscard]] Span here() const { return {file, offset(), offset()}; }

  std::shared_ptr<const Source> file;
  bool allows_powers = false;
  int open_brackets = 0;
  int depth = 0;
  Faults faults;
};

template <std::size_t N>
struct Text {
  constexpr Text(const char (&text)[N]) { std::copy_n(text, N, letters.begin()); }  // NOLINT
  [[nodiscard]] constexpr std::string_view view() const { return {letters.data(), N - 1}; }
  std::array<char, N> letters{};
};

/// Base of the rules that match by a function of their own.
struct Leaf {
  using rule_t = Leaf;
  using subs_t = empty_list;
};

template <Text Letters>
struct Symbol : Leaf {
  static bool match(Input& in) {
    if (!std::string_view(in.current(), in.size()).starts_with(Letters.view())) return false;
    in.bump(Letters.view().size());
    return true;
  }
};

template <Text Message>
struct Expected : Leaf {
  static bool match(Input& in) {
    while (!in.empty() && (in.peek_char() == ' ' || in.peek_char() == '\t')) in.bump();
    fail_expected(in.here(), Message.view());
  }
};

struct InsideBrackets : Leaf {
  static bool match(Input& in) { return in.open_brackets > 0; }
};

struct PowersAllowed : Leaf {
  static bool match(Input& in) { return in.allows_powers; }
};

template <class Rule, Text Message>
struct Need : sor<Rule, Expected<Message>> {};

template <Tag Kind, class... Rules>
struct Keep : seq<Rules...> {
  static constexpr Tag tag = Kind;
};

/// Bounds the depth of recursion, and counts the brackets inside which a line goes on.
template <int Brackets, class... Rules>
struct Nested : seq<Rules...> {
  template <apply_mode A, rewind_mode M, template <class...> class Action,
            template <class...> class Control, class... States>
  static bool match(Input& in, States&&... states) {
    if (++in.depth > max_nesting) fail_too_deep(in.here());
    in.open_brackets += Brackets;
    const bool matched = seq<Rules...>::template match<A, M, Action, Control>(in, states...);
    in.open_brackets -= Brackets;
    --in.depth;
    return matched;
  }
};

/// Keeps the error in a statement, and skips the statement.
template <class... Rules>
struct Recovering : seq<Rules...> {
  template <apply_mode A, rewind_mode M, template <class...> class Action,
            template <class...> class Control, class... States>
  static bool match(Input& in, States&&... states) {
    const std::size_t start = in.offset();
    const int depth = in.depth;
    try {
      return seq<Rules...>::template match<A, M, Action, Control>(in, states...);
    } catch (const UserError& error) {
      in.depth = depth;
      in.open_brackets = 0;
      in.iterator() = in.file->text.data() + recover_from(error, in.file->text, start, in.faults);
      return true;
    }
  }
};

// Space and words. Each token takes the gap before it, so that spans end on a token.

struct Comment : seq<one<'#'>, until<at<eolf>>> {};
struct Gap : star<sor<blank, seq<InsideBrackets, sor<eol, Comment>>>> {};
template <Text Letters>
struct Mark : seq<Gap, Symbol<Letters>> {};
template <Text Letters>
struct Word : seq<Gap, Symbol<Letters>, not_at<identifier_other>> {};

/// Any letter may be in a name, so that a model can speak of θ or of its own language's columns.
struct WideLetter : utf8::ranges<0xC0, 0xD6, 0xD8, 0xF6, 0xF8, 0x1FFF, 0x3040, 0xD7FF> {};
struct Identifier
    : seq<sor<identifier_first, WideLetter>, star<sor<identifier_other, WideLetter>>> {};
struct Name : seq<Gap, Keep<Tag::Name, Identifier>> {};
struct NeedName : Need<Name, "a name"> {};
template <class Rule>
struct Commas : seq<Rule, star<Mark<",">, Rule>> {};
/// A list inside brackets may end with a comma.
template <class Rule, Text Close>
struct Items : seq<Rule, star<Mark<",">, not_at<Mark<Close>>, Rule>, opt<Mark<",">>> {};
template <class Rule>
struct Parenthesised
    : seq<Mark<"(">,
          Nested<1, opt<not_at<Mark<")">>, Items<Rule, ")">>, Need<Mark<")">, "`,` or `)`">>> {};
template <class Rule>
struct Bracketed : seq<Mark<"[">, Nested<1, Items<Rule, "]">, Need<Mark<"]">, "`,` or `]`">>> {};

// Expressions

struct Expression;
template <class Rule>
struct Operand : Need<Rule, "a number, a name or an expression in parentheses"> {};
struct NeedExpression : Operand<Expression> {};

struct Digits : plus<digit> {};
struct Number
    : Keep<Tag::Number, sor<seq<Digits, opt<one<'.'>, star<digit>>>, seq<one<'.'>, Digits>>,
           opt<one<'e', 'E'>, opt<one<'+', '-'>>, Digits>> {};
struct Argument : sor<Keep<Tag::Binder, Name, Word<"in">, NeedExpression>, NeedExpression> {};
struct Pair : Keep<Tag::Pair, one<'{'>,
                   Nested<1, NeedExpression, Need<Mark<",">, "`,`: a pair is written `{g, h}`">,
                          NeedExpression, Need<Mark<"}">, "`}`: a pair has two members">>> {};
struct Primary : sor<Number, Keep<Tag::Call, Name, Parenthesised<Argument>>, Name,
                     Keep<Tag::Tuple, Parenthesised<NeedExpression>>,
                     Keep<Tag::List, Bracketed<NeedExpression>>,
                     seq<not_at<one<'{'>, Gap, sor<eolf, one<'#', '}'>>>, Pair>> {};
struct Column : Keep<Tag::Column, one<'.'>, Need<Name, "the name of a column">> {};
struct Postfix
    : seq<Gap,
          Keep<Tag::Postfix, Primary, star<sor<Keep<Tag::Indices, Bracketed<Argument>>, Column>>>> {
};

template <class... Spellings>
struct Operator : seq<Gap, Keep<Tag::Operator, sor<Spellings...>>> {};
template <class Prefix, class Self, class Rule>
struct Prefixed  // NOLINT(bugprone-crtp-constructor-accessibility): a rule is never constructed.
    : sor<Keep<Tag::Unary, Operator<Prefix>, Nested<0, Operand<Self>>>, Rule> {};
template <class Rule, class... Spellings>
struct Chain : Keep<Tag::Chain, Rule, star<Operator<Spellings...>, Operand<Rule>>> {};

struct Signed;
struct Power : Keep<Tag::Chain, Postfix,
                    opt<PowersAllowed, Operator<one<'^'>>, Nested<0, Operand<Signed>>>> {};
struct Signed : Prefixed<one<'-'>, Signed, Power> {};
struct Product : Chain<Signed, one<'*', '/'>> {};
struct Sum : Chain<Product, seq<one<'+', '-'>, not_at<one<'='>>>> {};
struct Comparison
    : Chain<Sum, Symbol<"==">, Symbol<"!=">, Symbol<"<=">, Symbol<">=">, one<'<', '>'>> {};
struct Negation : Prefixed<Word<"not">, Negation, Comparison> {};
struct Conjunction : Chain<Negation, Word<"and">> {};
struct Expression : Chain<Conjunction, Word<"or">> {};

// Lines and bodies

struct Doc : seq<Gap, Symbol<"##">, Keep<Tag::Doc, until<at<eolf>>>, eolf> {};
struct LineEnd : seq<Gap, opt<Comment>, eolf> {};
template <class Rule>
struct Line : sor<Doc, LineEnd,
                  Recovering<Gap, Rule, Need<sor<LineEnd, at<Mark<"}">>>, "the end of the line">>> {
};
/// What follows a `{`. If the file ends first, the fault is shown at the brace.
template <class Rule>
struct Braced
    : seq<Keep<Tag::Body, Nested<0, until<at<sor<Mark<"}">, eof>>, Line<Rule>>>>, Mark<"}">> {};
template <class Rule>
struct Body
    : seq<Need<at<Mark<"{">>, "`{`">, Need<seq<Mark<"{">, Braced<Rule>>, "a `}` to close this">> {};
struct Assigned : seq<Need<Mark<"=">, "`=` and a value">, NeedExpression> {};
struct TypeName : seq<Gap, Keep<Tag::List, Need<Name, "a type">, star<Mark<"*">, NeedName>>> {};
struct Typed : Keep<Tag::Typed, NeedName,
                    Need<Mark<":">, "`:` and a type, as in `word: Word` or `amount: int`">,
                    TypeName, opt<Mark<"[">, TypeName, Need<Mark<"]">, "`]`">>> {};
struct TypedList : Need<Parenthesised<Typed>, "`(` and a list such as `doc: Doc, word: Word`"> {};

// Families

struct Require : Keep<Tag::Require, Word<"require">, NeedExpression> {};
struct DistributionLine : Need<sor<Require, Keep<Tag::LogBase, Word<"log_base">, Assigned>,
                                   Keep<Tag::Increment, Postfix, Mark<"+=">, NeedExpression>>,
                               "`require`, `STAT += AMOUNT` or `log_base =`"> {};
struct Distribution : Keep<Tag::Distribution, Word<"distribution">, Name, TypedList,
                           Need<Word<"gives">, "`gives` and the value drawn, as in `gives y: int`">,
                           Typed, Body<DistributionLine>> {};
template <Text Head>
struct OfParameter : seq<at<Word<Head>, Need<Mark<"(">, "`(x) =`, where `x` names the parameter">>,
                         Postfix, Assigned> {};
struct FamilyLine : Need<sor<Require, Keep<Tag::Support, Word<"support">, NeedExpression>,
                             Keep<Tag::Stat, Word<"stat">, Commas<Typed>>,
                             Keep<Tag::Origin, Word<"origin">, NeedName, Assigned>, Distribution,
                             Keep<Tag::LogMarginal, Word<"log_marginal">, Assigned>,
                             Keep<Tag::LogDensity, OfParameter<"log_density">>,
                             Keep<Tag::LogLikelihood, OfParameter<"log_likelihood">>,
                             Keep<Tag::Estimate, Word<"estimate">, Operand<Postfix>, Assigned>>,
                         "`require`, `support`, `stat`, `origin`, `distribution`, "
                         "`log_marginal =`, `log_density(x) =`, `log_likelihood(x) =` or "
                         "`estimate`"> {};
struct Family : Keep<Tag::Family, Word<"family">, Name, TypedList, Body<FamilyLine>> {};

// Statements

struct Statement;

struct Param
    : Keep<Tag::Param, Word<"param">, NeedName, opt<Keep<Tag::Indices, Bracketed<NeedExpression>>>,
           Assigned, opt<Mark<"~">, NeedExpression>> {};
struct Plate : Keep<Tag::Plate, Word<"plate">, Commas<NeedName>,
                    opt<sor<Keep<Tag::Open, Word<"open">>, seq<Mark<"=">, NeedExpression>>>> {};
struct Data : Keep<Tag::Data, Word<"data">, NeedName, TypedList,
                   opt<Keep<Tag::Key, Word<"key">,
                            Need<Parenthesised<NeedName>, "`(` and the key's columns">>>> {};
struct Variables
    : seq<Gap, Keep<Tag::Variables, sor<seq<one<'{'>, Commas<NeedName>, Need<Mark<"}">, "`}`">>,
                                        Commas<NeedName>>>> {};
struct For
    : Keep<Tag::For, Word<"for">, Variables, Need<Word<"in">, "`in` and a plate or table">,
           Need<Postfix, "a plate or a table">,
           opt<Keep<Tag::By, Word<"by">, Need<Name, "the name of a column">>>, Body<Statement>> {};
struct Drawn : seq<Need<Mark<"~">, "`~` and a distribution">,
                   Need<Postfix, "a distribution, such as `Categorical(theta)`">> {};
struct If : Keep<Tag::If, Word<"if">, NeedExpression, Body<Statement>,
                 opt<star<not_at<eof>, LineEnd>, Word<"else">,
                     sor<Keep<Tag::Body, Gap, Nested<0, If>>, Body<Statement>>>> {};
struct Quoted : seq<Mark<"\"">, Keep<Tag::Name, star<not_one<'"', '\n'>>>, one<'"'>> {};
/// Tells a draw from a misspelt statement, which deserves another message.
struct DrawAhead : at<sor<Mark<"(">, seq<Identifier, Gap, one<'[', '~', '.'>>>> {};

struct Statement
    : Need<sor<Param, Plate, Data, For, If, Family, Distribution,
               Keep<Tag::Observe, Word<"observe">, NeedExpression, Drawn>,
               Keep<Tag::Let, Word<"let">, NeedName, Assigned>,
               Keep<Tag::Count, Word<"count">, NeedExpression>,
               Keep<Tag::Weight, Word<"weight">, NeedName, Assigned>,
               Keep<Tag::Given, Word<"given">, Operand<Postfix>, Assigned>,
               Keep<Tag::Use, Word<"use">, Need<Quoted, "a file name in double quotes">>,
               Keep<Tag::Draw, DrawAhead, Postfix, Drawn>, Require>,
           "a statement: `param`, `plate`, `data`, `for`, `if`, `let`, `observe`, `count`, "
           "`weight`, `given`, `require`, `use` or `NAME ~ DISTRIBUTION`"> {};

struct File : seq<opt<utf8::bom>, until<eof, Line<Statement>>> {};

// A conditional that someone derived by hand

struct Target : Keep<Tag::List, Need<Postfix, "a latent variable">, opt<Mark<"=">, NeedName>> {};
struct Conditional : seq<Commas<Target>, Need<Mark<":">, "`:`, as in `z: FORMULA`">, NeedExpression,
                         Need<seq<Gap, eof>, "an operator, or the end of the formula">> {};

}  // namespace gtm::grammar
