#include "harness/workloads/support/matrices.h"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace ikbench::devices {
namespace {

TEST(FloatFormat, MatchesPublishedEncodings) {
  const FloatFormat half{5, 10, 15};
  EXPECT_EQ(half.encode(-1.5F), 0xbe00);
  EXPECT_EQ(half.decode(0x7bff), 65504);
  EXPECT_EQ(half.decode(0x0001), 0x1p-24);
  EXPECT_TRUE(std::isnan(half.decode(0xffff)));
  EXPECT_EQ((FloatFormat{8, 7, 127}.encode(1.0F)), 0x3f80);
  EXPECT_EQ((FloatFormat{4, 3, 7}.encode(448.0F)), 0x7e);
  EXPECT_EQ((FloatFormat{4, 3, 8}.encode(240.0F)), 0x7f);
}

TEST(Operands, AreExactInTheirTypeAndBalanced) {
  for (const NumberType& type : number_types()) {
    const Operands operands({64, 64, 64}, type.precision, 7);
    double sum = 0;
    for (std::uint64_t place = 0; place < 4096; ++place) {
      const float value = operands.a(place / 64, place % 64);
      ASSERT_EQ(type.operand.decode(type.operand.encode(value)), value) << type.name;
      ASSERT_TRUE(std::abs(value) >= 0.125F && std::abs(value) < 2);
      sum += value;
    }
    EXPECT_LT(std::abs(sum), 250) << type.name;
  }
}

class ProductInFloats : public testing::Test {
 protected:
  ProductInFloats() {
    for (std::uint64_t place = 0; place < product.size(); ++place) {
      for (std::uint64_t depth = 0; depth < 48; ++depth)
        product[place] += operands.a(place % 1024, depth) * operands.b(place / 1024, depth);
    }
  }

  ProductCheck check() const {
    return check_product(operands, number_types().front(), std::as_bytes(std::span(product)));
  }

  Operands operands{{1024, 1040, 48}, 23, 1};
  std::vector<float> product = std::vector<float>(1024 * 1040);
};

TEST_F(ProductInFloats, PassesWithItsRounding) {
  EXPECT_EQ(check().wrong_entries, 0);
  EXPECT_GT(check().max_error, 0);
  EXPECT_LT(check().max_error, 1e-5);
}

TEST_F(ProductInFloats, HasOneSmallErrorInAMillionFound) {
  product[1024 * 1039 + 517] += 0.01F;
  const ProductCheck found = check();
  EXPECT_EQ(found.wrong_entries, 1);
  EXPECT_TRUE(found.worst.starts_with("row 517, column 1039 is")) << found.worst;
}

TEST_F(ProductInFloats, HasANanFound) {
  product[5] = std::nanf("");
  EXPECT_TRUE(check().worst.starts_with("row 5, column 0 is nan"));
}

}  // namespace
}  // namespace ikbench::devices
