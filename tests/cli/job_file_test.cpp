#include <set>
#include <sstream>

#include "support/project.h"

namespace cutune::test {
namespace {

class JobFile : public Project {
 protected:
  Outcome count(const std::string& text) const {
    write("job.json", text);
    return cutune({"space", "job.json", "--json"});
  }

  /// The keys that the program names when it meets a key unlike any that it knows.
  std::set<std::string> keys_accepted(const std::string& job) const {
    const std::string message = count(job).json()["error"]["message"];
    std::istringstream words(message.substr(message.find("The keys are ") + 13));
    std::set<std::string> keys;
    for (std::string word; words >> word;) keys.insert(word.substr(0, word.size() - 1));
    return keys;
  }
};

TEST_F(JobFile, AsPeopleSaveAndTypeItGivesTheSameSpace) {
  const Json clean =
      count(R"({"variables": {"n": 1000000}, "threads": ["n"], "parameters": {"A": [1, 2, 3]},
                              "constraints": ["n % A == 0"]})")
          .json();
  EXPECT_EQ(clean["valid"], 64);
  EXPECT_EQ(
      count("\xef\xbb\xbf// A comment\r\n{\"variables\": {\"n\": 1e6}, /* another */ \"threads\": "
            "\"n\",\r\n"
            R"j("parameters": {"A": ["1", " 2 ", "range(3, 4)"]}, "constraints": "n % A == 0"})j")
          .json(),
      clean);
}

TEST_F(JobFile, AFaultNamesTheFileTheKeyAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"paramters": {}})", "job.json: unknown key \"paramters\". Did you mean 'parameters'?"},
      {R"({"arguments": [{"cuont": 1}]})", "arguments[0]: unknown key \"cuont\""},
      {R"({"variables": {"n": 1, "n": 2}})", "the key \"n\" twice"},
      {"{\n\"threads\": [1,]}", "line 2"},
      {R"({"format_version": 2})", "reads version 1"},
      {R"({"threads": [1], "grid": [1]})", "not both"},
      {R"({"threads": [1, 1, 1, 1]})", "4 axes"},
      {R"({"parameters": {"A": []}})", "A has no values"},
      {R"({"parameters": {"block_x": ["wide"]}})", "block_x: expected a number, got 'wide'"},
      {R"({"parameters": {"TILE": [1]}, "constraints": ["TIEL < 4"]})", "job.json: constraints[0]"},
      {R"({"variables": {"a b": 1}})", "'a b' is not a name"},
      {R"({"flags": ["-D{X"]})", "brace"},
      {"[]", "expected an object"},
      {std::string(100, '['), "nests deeper"},
      {std::string("{\0}\0", 4), "not UTF-8"},
  };
  for (const auto& [text, cause] : cases) {
    const Outcome outcome = count(text);
    EXPECT_EQ(outcome.exit_code, 2) << text;
    EXPECT_TRUE(contains(outcome.err, cause));
  }
}

TEST_F(JobFile, TheSchemaHasExactlyTheKeysThatTheProgramAccepts) {
  const Json schema =
      Json::parse(os::read_file(CUTUNE_SOURCE_DIR "/configs/job.schema.json", 1 << 20));
  const auto list_keys = [](const Json& object) {
    std::set<std::string> keys;
    for (const auto& [key, value] : object.at("properties").items()) keys.insert(key);
    return keys;
  };
  const Json& argument = schema["definitions"]["argument"];
  EXPECT_EQ(keys_accepted(R"({"????": 1})"), list_keys(schema));
  EXPECT_EQ(keys_accepted(R"({"reference": {"????": 1}})"),
            list_keys(schema["properties"]["reference"]));
  EXPECT_EQ(keys_accepted(R"({"arguments": [{"????": 1}]})"), list_keys(argument));
  EXPECT_EQ(keys_accepted(R"({"arguments": [{"texture": {"????": 1}}]})"),
            list_keys(argument["properties"]["texture"]));
}

}  // namespace
}  // namespace cutune::test
