#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/dialect/sql/translate.h"

namespace weir::sql {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Texts = std::vector<std::string>;
using Cases = std::vector<std::pair<std::string, std::string>>;

SourceSpec Stream() {
  const Field text{.name = "sku"};
  const Field price{.name = "price", .type = Type::Decimal(9, 2)};
  const Field line{.type = Type::Struct({text, price})};
  return {.topic = "orders.v1",
          .fields = {{.name = "id"},
                     {.name = "buyer", .type = Type::Struct({{.name = "id"}, {.name = "city"}})},
                     {.name = "labels", .type = Type::Map(text, text)},
                     {.name = "lines", .type = Type::List(line)},
                     {.name = "tags", .type = Type::List(text)}},
          .key = KeySpec{.fields = {{.name = "id"}}, .prefix = "key_"},
          .metadata = {{.name = "at"}}};
}

struct Outcome {
  std::optional<Translation> translation;
  /// Each as `column code: message`.
  Texts findings;

  /// Each line as `name=from`, after the explode.
  [[nodiscard]] std::string mapping() const {
    if (!translation || translation->query) return "no mapping";
    const auto& [explode, lines] = translation->mapping;
    std::string text =
        explode ? fmt::format(" {}>{}", explode->path.text, explode->alias.text) : "";
    for (const ColumnMapping& line : lines) {
      text += fmt::format(" {}={}", line.name.text, line.from.text);
      if (line.cast) text += ":" + ToString(*line.cast);
    }
    return text.substr(1);
  }
  [[nodiscard]] SqlQuery query() const {
    return translation.value_or(Translation()).query.value_or(SqlQuery());
  }
};

Outcome Read(const std::string& sql, Texts columns = {"a"}, Texts required = {}) {
  const Target target{{"out", "table"}, "db", std::move(columns), std::move(required)};
  Diagnostics found;
  Outcome outcome{Translate(sql, Places(sql, {"f", 1, 1}, sql), Stream(), target, found)};
  for (const Diagnostic& each : found.all()) {
    outcome.findings.push_back(
        fmt::format("{} {}: {}", each.location.column, each.code, each.message));
  }
  return outcome;
}

TEST(Sql, PathsAndUnnestsBecomeAMapping) {
  for (const auto& [sql, mapping] :
       Cases{{"select all id, key_id from anything;;", "a=id b=key_id"},
             {"SELECT o.buyer.city, (`o`.`labels`['x y']) b FROM t AS o",
              "a=buyer.city b=labels['x y']"},
             {"SELECT buyer.* FROM `a``;b` -- ;", "a=buyer.id b=buyer.city"},
             {"SELECT buyer.id, buyer.buyer.id FROM t buyer", "a=id b=buyer.id"},
             {"SELECT sku, price FROM t, UNNEST(lines)",
              "lines>element a=element.sku b=element.price"},
             {"SELECT l.* FROM t CROSS JOIN UNNEST(t.lines) l", "lines>l a=l.sku b=l.price"},
             {"SELECT sku, l.price FROM t, UNNEST(lines) l (price, sku)",
              "lines>l a=l.price b=l.sku"},
             {"SELECT id, tag FROM t, UNNEST(tags) AS tag", "tags>tag a=id b=tag"},
             {"SELECT t1.* FROM t, UNNEST(lines) t1", "lines>t1 a=t1.sku b=t1.price"},
             {"SELECT t.id, ID.x FROM t, UNNEST(tags) AS ID (x)", "tags>ID_ a=id b=ID_"},
             {"(b, a) SELECT id, at /* ; */ FROM t // x", "b=id a=at"}}) {
    EXPECT_EQ(Read("INSERT INTO lake.db.`table` " + sql, {"a", "b"}).mapping(), mapping) << sql;
  }
}

TEST(Sql, AStarIsTheValueThenTheKeyThenTheMetadata) {
  EXPECT_EQ(Read("INSERT INTO out SELECT * FROM t", {"a", "b", "c", "d", "e", "f", "g"}).mapping(),
            "a=id b=buyer c=labels d=lines e=tags f=key_id g=at");
}

TEST(Sql, CastsHaveFlinksDefaults) {
  for (const auto& [name, type] : std::vector<std::pair<std::string, Type>>{
           {"DECIMAL", Type::Decimal(10, 0)},
           {"numeric(7)", Type::Decimal(7, 0)},
           {"DEC(7, 2)", Type::Decimal(7, 2)},
           {"DOUBLE PRECISION", Type::Of(TypeKind::kDouble)},
           {"TIME", Type::Time(0)},
           {"TIMESTAMP WITHOUT TIME ZONE", Type::Timestamp(6, false)},
           {"TIMESTAMP(3) WITH LOCAL TIME ZONE", Type::Timestamp(3, true)},
           {"TIMESTAMP_LTZ", Type::Timestamp(6, true)}}) {
    EXPECT_EQ(Read(fmt::format("SELECT CAST(id AS {}) a FROM t", name)).mapping(),
              "a=id:" + ToString(type));
  }
}

TEST(Sql, SaysWhatIsBeyondAMapping) {
  for (const auto& [sql, beyond] :
       Cases{{"SELECT id FROM t WHERE id > ''", "a WHERE clause"},
             {"SELECT UPPER(id) FROM t", "the function UPPER"},
             {"SELECT DISTINCT id FROM t", "DISTINCT"},
             {"SELECT NOT id FROM t", "an expression with 'NOT'"},
             {"SELECT NULL FROM t", "'NULL'"},
             {"SELECT id || id FROM t", "an expression with '|'"},
             {"SELECT id FROM t GROUP BY id", "a GROUP BY clause"},
             {"SELECT tags[1] FROM t", "an index into an array"},
             {"SELECT labels['it''s'] FROM t", "the map key 'it's'"},
             {"SELECT CAST(id AS VARCHAR(5)) FROM t", "a CAST to VARCHAR(5)"},
             {"SELECT CAST(id AS INT ARRAY) FROM t", "a CAST to INT ARRAY"},
             {"SELECT CAST(buyer AS STRING) FROM t", "a CAST of the nested value 'buyer'"},
             {"SELECT CAST(price AS INT) FROM t, UNNEST(lines)", "cuts the fraction"},
             {"SELECT id FROM t, UNNEST(tags)", "an UNNEST that no column reads"},
             {"SELECT k FROM t, UNNEST(labels) u (k, v)", "no array"},
             {"SELECT n FROM t, UNNEST(tags) WITH ORDINALITY u (x, n)", "WITH ORDINALITY"},
             {"SELECT sku FROM t, UNNEST(tags), UNNEST(lines)", "a second UNNEST"},
             {"SELECT sku FROM t LEFT JOIN UNNEST(lines) ON TRUE", "a LEFT JOIN"},
             {"WITH w AS (SELECT id FROM t) SELECT id FROM w", "a WITH clause"}}) {
    EXPECT_THAT(Read("INSERT INTO out " + sql).query().beyond_mapping, HasSubstr(beyond)) << sql;
  }
}

TEST(Sql, AQueryLosesItsInsertAndItsComments) {
  const SqlQuery query =
      Read("INSERT INTO out (b) SELECT/* ; */'--;'  -- it's\nFROM `t``` ; -- end", {"a", "b"})
          .query();
  EXPECT_EQ(query.text, "SELECT '--;'\nFROM `t```");
  EXPECT_THAT(query.columns, ElementsAre("b"));
  EXPECT_THAT(query.stream_names, ElementsAre("t`"));
}

TEST(Sql, OnlyTablesAreTakenForTheStream) {
  for (const std::string sql :
       {"SELECT EXTRACT(DAY FROM at) FROM t WHERE id IS NOT DISTINCT FROM x ORDER BY p, q",
        "SELECT LISTAGG(id) WITHIN GROUP (ORDER BY p, q) FROM t",
        "SELECT id IS DISTINCT FROM x FROM t", "SELECT x.`from` FROM t x JOIN t y ON f(p, q), t z",
        "WITH u (c) AS (TABLE t), v AS (SELECT * FROM u) SELECT c FROM v, u",
        "WITH t AS (SELECT * FROM t) SELECT id FROM t",
        "SELECT 1 FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(at), INTERVAL '1' DAY)) GROUP BY p, q",
        "SELECT 1 FROM TUMBLE(DATA => TABLE t, TIMECOL => DESCRIPTOR(at))",
        "SELECT 1 FROM t, LATERAL TABLE(f(id)) AS g (p, q), (VALUES (1), (2)) v (n)",
        "SELECT id FROM t UNION ALL SELECT id FROM (SELECT id, at FROM t)"}) {
    EXPECT_THAT(Read("INSERT INTO out " + sql).query().stream_names, ElementsAre("t")) << sql;
  }
  EXPECT_THAT(Read("SELECT 1 FROM source_events, `orders.v1`").query().stream_names,
              ElementsAre("source_events", "orders.v1"));
}

TEST(Sql, AnotherTableIsRefusedWhereverItIs) {
  for (const std::string sql :
       {"SELECT 1 FROM t, other", "SELECT 1 FROM t JOIN t u ON TRUE, other",
        "SELECT 1 FROM (t LEFT JOIN other ON TRUE)", "SELECT 1 FROM other, source_events",
        "SELECT 1 FROM t WHERE id IN (SELECT id FROM other)", "TABLE t UNION TABLE other",
        "SELECT 1 FROM t, (WITH other AS (TABLE t) TABLE other) w, other",
        "TABLE t UNION SELECT LISTAGG(id) WITHIN GROUP (ORDER BY id) FROM other",
        "WITH w AS (TABLE t), other AS (TABLE other) TABLE w"}) {
    EXPECT_THAT(Read(sql).findings,
                ElementsAre(HasSubstr("not-supported: reading a second table, 'other'")))
        << sql;
  }
}

TEST(Sql, AFaultIsNamedAtItsPlace) {
  for (const auto& [sql, finding] : Cases{
           {"", "1 bad-sql: expected SELECT, but the SQL ends"},
           {"SELEC id FROM t", "1 bad-sql: expected SELECT, but found 'SELEC'"},
           {"(a) SELECT id FROM t", "2 bad-sql: expected SELECT, but found 'a'"},
           {"SELECT id FROM t; SELECT 1", "19 not-supported: a second SQL statement"},
           {"CREATE TABLE t (a INT); SELECT 1", "1 not-supported: the SQL statement 'CREATE'"},
           {"INSERT OVERWRITE out SELECT id FROM t", "1 not-supported: INSERT OVERWRITE"},
           {"INSERT INTO out PARTITION (a = 1) TABLE t", "17 not-supported: PARTITION"},
           {"SELECT id FROM t /*+ OPTIONS() */", "18 not-supported: a SQL hint"},
           {"SELECT id FROM ${T}", "16 not-supported: a placeholder"},
           {"SELECT E'\\'x' FROM t", "9 not-supported: a backslash"},
           {"SELECT E'\\'' FROM t", "9 not-supported: a backslash"},
           {"SELECT id FROM db.t", "16 not-supported: reading the catalog's table 'db.t'"},
           {"SELECT 1 FROM t, db.u (x INT)",
            "18 not-supported: reading the catalog's table 'db.u'"},
           {"SELECT offset FROM t", "8 bad-sql: 'offset' is a reserved word"},
           {"SELECT 1", "1 bad-sql: the SQL does not read the stream"},
           {"SELECT 'é', 'x FROM t", "13 bad-sql: this quote is never closed"},
           {"SELECT id /* FROM t", "11 bad-sql: this comment is never closed"},
           {"SELECT (id FROM t", "8 bad-sql: this '(' is never closed"},
           {"SELECT (id] FROM t", "11 bad-sql: this ']' closes nothing"},
           {"SELECT \"id\" FROM t", "8 bad-sql: Flink SQL has no double quotes"},
           {"SELECT id, FROM t", "12 bad-sql: the SELECT lacks a column here"},
           {"SELECT " + std::string(65, '('), "72 bad-sql: brackets nest deeper than 64"},
           {std::string(kMaxSqlBytes + 1, 'x'), "1 bad-sql: the SQL is larger"},
           {"INSERT INTO Out SELECT id FROM t", "13 bad-sql: the SQL inserts into 'Out'"},
           {"INSERT INTO x.out SELECT id FROM t", "13 bad-sql: the SQL inserts into 'x.out'"},
           {"INSERT INTO out (A) SELECT id FROM t", "18 unknown-column"},
           {"INSERT INTO out (a, a) SELECT id, id FROM t", "21 bad-sql: the column 'a' is listed"},
           {"SELECT id, at FROM t", "1 bad-sql: the query gives 2 columns, but the output has 1"},
           {"SELECT f(id, at), at FROM t", "1 bad-sql: the query gives 2 columns"},
           {"SELECT * FROM t WHERE TRUE", "1 bad-sql: the query gives 7 columns"},
           {"SELECT ID FROM t", "8 unknown-source: the stream has no column 'ID'"},
           {"SELECT t.id FROM t AS o", "8 unknown-source: the stream has no column 't'"},
           {"SELECT id FROM t, UNNEST(tags) u (id)", "8 bad-sql: the name 'id' is ambiguous"},
           {"SELECT x FROM t, UNNEST(lines) u (x)", "35 bad-sql: the UNNEST gives 2 columns"},
           {"SELECT x FROM t, UNNEST(id) x", "25 invalid-explode"},
           {"SELECT id.* FROM t", "8 invalid-path"}}) {
    const Outcome outcome = Read(sql);
    EXPECT_FALSE(outcome.translation.has_value());
    EXPECT_THAT(outcome.findings, ElementsAre(testing::StartsWith(finding))) << sql.substr(0, 80);
  }
}

TEST(Sql, AColumnThatIsLeftOutMustTakeNull) {
  const std::string sql = "INSERT INTO out (a) SELECT id FROM t";
  EXPECT_EQ(Read(sql, {"a", "b"}).query().beyond_mapping, "a column list that leaves out 'b'");
  EXPECT_THAT(Read(sql, {"a", "b"}, {"b"}).findings, ElementsAre(HasSubstr("'b', which takes no")));
}

TEST(Sql, NothingIsSwappedInSilence) {
  for (const std::string rest : {" FROM t", " FROM t WHERE TRUE", " FROM (TABLE t)"}) {
    const Outcome bare = Read("SELECT at, id" + rest, {"id", "at"});
    EXPECT_FALSE(bare.translation.has_value());
    const Outcome insert = Read("INSERT INTO out SELECT at, id" + rest, {"id", "at"});
    EXPECT_TRUE(insert.translation.has_value());
    const auto told = ElementsAre(HasSubstr("fills the output's 'id', and not its 'at'"),
                                  HasSubstr("fills the output's 'at', and not its 'id'"));
    EXPECT_THAT(bare.findings, told);
    EXPECT_THAT(insert.findings, told);
    EXPECT_THAT(Read("SELECT id" + rest).findings, ElementsAre(HasSubstr("filled-by-position")));
    EXPECT_THAT(Read("INSERT INTO out SELECT buyer.id, id" + rest, {"a", "id"}).findings,
                IsEmpty());
  }
  EXPECT_THAT(Read("SELECT * FROM (TABLE t)").findings, ElementsAre(HasSubstr("not checked")));
}

TEST(Sql, AnyRunOfTokensGivesRowsOrAnError) {
  const Texts words = {"SELECT", "FROM t", "id",    "t",       ",", "(",
                       ")",      "CAST(",  "AS",    "*",       ".", "['k']",
                       "WITH",   "INT",    "lines", "UNNEST(", ";", "TABLE"};
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string sql = "SELECT";
    for (auto count = random() % 9; count > 0; --count) sql += " " + words[random() % words.size()];
    const Outcome outcome = Read(round % 2 == 0 ? sql : sql + " FROM t");
    EXPECT_TRUE(outcome.translation || !outcome.findings.empty()) << sql;
  }
}

TEST(SqlPlaces, FollowEachStyleOfScalar) {
  const auto place = [](std::string_view value, std::string_view file) {
    return ToString(Places(value, {"f", 1, 6}, file).At(value.find('x')));
  };
  EXPECT_EQ(place("a\n  x\n", "sql: | # b\n  a\n    x\n"), "f:3:5");
  EXPECT_EQ(place("a x", "sql: >-\r\n  a\r\n  x"), "f:3:3");
  EXPECT_EQ(place("'é' x", "sql: '''é'' x'"), "f:1:13");
  EXPECT_EQ(place("n\nn\"x", R"(sql: "n\nn\"x")"), "f:1:13");
  EXPECT_EQ(place("aéx", R"(sql: "a\u00e9x")"), "f:1:7");
  EXPECT_EQ(place("a x", ""), "f:1:6");
}

}  // namespace
}  // namespace weir::sql
