#include "harness/serving/http/chunked_body.h"

#include <gtest/gtest.h>

#include <string>

namespace ikbench::serving {
namespace {

std::string feed(ChunkedBody& body, std::string_view bytes) {
  std::string decoded;
  while (!bytes.empty()) decoded += body.next(bytes);
  return decoded;
}

TEST(ChunkedBody, GivesTheSameBodyWhereverItIsCut) {
  const std::string_view wire =
      "3\r\nabc\r\n00A;name=1\r\n0\r\n\r\n5\r\nxy\r\n1\nz\n0\r\nTrailer: 1\r\n\r\n";
  for (std::size_t first = 0; first <= wire.size(); ++first) {
    for (std::size_t second = first; second <= wire.size(); ++second) {
      ChunkedBody body;
      std::string decoded = feed(body, wire.substr(0, first));
      decoded += feed(body, wire.substr(first, second - first));
      decoded += feed(body, wire.substr(second));
      ASSERT_EQ(decoded, "abc0\r\n\r\n5\r\nxyz") << first << " " << second;
    }
  }
}

TEST(ChunkedBody, KnowsWhenAChunkStartsNext) {
  const std::string_view wire = "3\r\nabc\r\n0\r\n\r\n";
  for (std::size_t length = 0; length <= wire.size(); ++length) {
    ChunkedBody body;
    feed(body, wire.substr(0, length));
    EXPECT_EQ(body.between_chunks(), length == 0 || length == 8) << length;
  }
}

TEST(ChunkedBody, GivesNothingAfterAFault) {
  for (const char* wire : {"x\r\n3\r\nabc\r\n", "11111111111111111\r\nabc\r\n", "\r\n1\r\na\r\n"}) {
    ChunkedBody body;
    EXPECT_EQ(feed(body, wire), "") << wire;
  }
}

TEST(PlainChunks, EndBeforeAnythingElse) {
  const std::string whole = "3\r\nabc\r\nA\r\n0123456789\r\n";
  for (const char* rest : {"", "0\r\n\r\n", "3", "3\r\nab", "3\r\nabc\r", "3;x\r\nabc\r\n",
                           "3\r\nabcde", "ffffffffff\r\n\r\n", "-1\r\n\r\n"}) {
    EXPECT_EQ(length_of_plain_chunks(whole + rest), whole.size()) << rest;
  }
}

}  // namespace
}  // namespace ikbench::serving
