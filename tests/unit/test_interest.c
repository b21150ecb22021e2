#include "server/room/interest.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#include <math.h>

#define MOST 700

static interest_sphere spheres[MOST];
static bool seen[MOST];

// What the search should rank by.
static double weighted_distance(const interest_query *query, uint32_t index)
{
    orr_vec3 a = spheres[index].center, b = query->center;
    double gap = sqrt(pow(a.x - b.x, 2) + pow(a.y - b.y, 2) + pow(a.z - b.z, 2)) - spheres[index].radius;
    if (spheres[index].id == query->always[0])
        return -1;
    return fmax(gap, 0) / (seen[index] ? INTEREST_HYSTERESIS : 1);
}

static void check_against_every_sphere(interest_tree *tree, const interest_query *query)
{
    uint32_t count, in_range = 0, next = 0;
    const uint32_t *found = interest_find(tree, query, &count);
    double furthest_found = -1, nearest_left = INFINITY;
    for (uint32_t i = 0; i < tree->count; i++) {
        double distance = weighted_distance(query, i);
        in_range += distance <= query->radius;
        if (next < count && found[next] == i) {
            next++;
            furthest_found = fmax(furthest_found, distance);
        } else {
            nearest_left = fmin(nearest_left, distance);
        }
    }
    ck_assert_uint_eq(next, count);
    ck_assert_uint_eq(count, in_range < query->limit ? in_range : query->limit);
    ck_assert_double_le(furthest_found, nearest_left + 1e-9);
}

START_TEST(agrees_with_looking_at_everything)
{
    interest_tree tree = {0};
    test_random dice = {7};
    for (int round = 0; round < 300; round++) {
        uint32_t count = 1 + random_below(&dice, round % 3 ? MOST : 30), seen_count = 0;
        // Small spreads put many spheres in the same place.
        uint32_t spread = round % 5 ? 300 : 2;
        orr_id seen_ids[MOST];
        for (uint32_t i = 0; i < count; i++) {
            orr_vec3 center = {random_below(&dice, spread), random_below(&dice, spread),
                               random_below(&dice, 9)};
            spheres[i] = (interest_sphere){center, random_below(&dice, 50) ? 0.5 : 80, 3 * i + 1};
            seen[i] = random_below(&dice, 2);
            if (seen[i])
                seen_ids[seen_count++] = spheres[i].id;
        }
        interest_build(&tree, spheres, count);
        const interest_sphere *own = &spheres[random_below(&dice, count)];
        interest_query query = {own->center, 0.1 + random_below(&dice, 150), 0, {own->id}, seen_ids,
                                seen_count};
        query.limit = round % 2 ? UINT32_MAX : 1 + random_below(&dice, 40);
        check_against_every_sphere(&tree, &query);
    }
    interest_free(&tree);
}

START_TEST(an_empty_world_shows_nothing)
{
    interest_tree tree = {0};
    uint32_t count = 1;
    interest_build(&tree, NULL, 0);
    interest_find(&tree, &(interest_query){.radius = 10, .limit = 5}, &count);
    ck_assert_uint_eq(count, 0);
    interest_free(&tree);
}

Suite *test_suite(void)
{
    return SUITE_OF("interest", agrees_with_looking_at_everything, an_empty_world_shows_nothing);
}
