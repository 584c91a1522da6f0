// The lanes are far points. No multiply and add are fused, so every instruction set closes the very same lines.
#include "world/occlusion/shadow.h"

#include "geometry/tolerance.h"

static inline wvec3 splat(float x, float y, float z) { return (wvec3){w_splat(x), w_splat(y), w_splat(z)}; }
static inline wfloat dot(wvec3 a, wvec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static inline wvec3 far_points(const hit_bundle *bundle, size_t first) {
    return (wvec3){w_load(bundle->far_x + first), w_load(bundle->far_y + first), w_load(bundle->far_z + first)};
}

// Closes the lines from the `rows`, which are on one side of the occluder, to the `columns`, on the other. `sign` is
// that of the columns' side.
static int close_across(hit_bundle *bundle, const hit_occluder *occluder, uint64_t rows, uint64_t columns, float sign) {
    int count = 0;
    for (size_t first = 0; first < bundle->far_count; first += W_LANES) {
        uint64_t lanes = columns >> first & ((1U << W_LANES) - 1);
        if (!lanes) continue;
        // The planes through each far point and each edge, with normals that lead into the shadow.
        wvec3 far = far_points(bundle, first), inward[4];
        wfloat least[4];
        for (int i = 0; i < 4; i++) {
            int next = (i + 1) % 4;
            wvec3 edge = splat(sign * (occluder->x[next] - occluder->x[i]), sign * (occluder->y[next] - occluder->y[i]),
                               sign * (occluder->z[next] - occluder->z[i]));
            wvec3 to = {far.x - w_splat(occluder->x[i]), far.y - w_splat(occluder->y[i]),
                        far.z - w_splat(occluder->z[i])};
            inward[i] =
                (wvec3){to.y * edge.z - to.z * edge.y, to.z * edge.x - to.x * edge.z, to.x * edge.y - to.y * edge.x};
            least[i] = dot(inward[i], far);
        }
        for (uint64_t rest = rows; rest; rest &= rest - 1) {
            int row = __builtin_ctzll(rest);
            wvec3 near = splat(bundle->near[row][0], bundle->near[row][1], bundle->near[row][2]);
            wmask covered = w_and(w_and(w_le(least[0], dot(inward[0], near)), w_le(least[1], dot(inward[1], near))),
                                  w_and(w_le(least[2], dot(inward[2], near)), w_le(least[3], dot(inward[3], near))));
            uint64_t closed = bundle->open[row] & (w_bits(covered) & lanes) << first;
            bundle->open[row] ^= closed;
            count += __builtin_popcountll(closed);
        }
    }
    return count;
}

int HIT_WIDE(hit_cast_shadow)(hit_bundle *bundle, const hit_occluder *occluder) {
    hit_quad normal = occluder->normal, corner = {occluder->x[0], occluder->y[0], occluder->z[0]};
    float level = q_dot(normal, corner), margin = 2 * (float)HIT_SLACK * sqrtf(q_dot(normal, normal));
    uint64_t above = 0, below = 0;
    for (size_t first = 0; first < bundle->far_count; first += W_LANES) {
        wfloat height = dot(splat(normal[0], normal[1], normal[2]), far_points(bundle, first));
        above |= (uint64_t)w_bits(w_le(w_splat(level + margin), height)) << first;
        below |= (uint64_t)w_bits(w_le(height, w_splat(level - margin))) << first;
    }
    // Lines that cross it upward, and downward.
    uint64_t rows[2] = {0}, columns[2] = {0};
    for (uint64_t rest = bundle->rows; rest; rest &= rest - 1) {
        int row = __builtin_ctzll(rest);
        float height = q_dot(normal, bundle->near[row]);
        uint64_t open = bundle->open[row];
        uint64_t up = open & above & -(uint64_t)(height < level - margin),
                 down = open & below & -(uint64_t)(height > level + margin);
        bundle->rows &= ~((uint64_t)(open == 0) << row);
        rows[0] |= (uint64_t)(up != 0) << row;
        rows[1] |= (uint64_t)(down != 0) << row;
        columns[0] |= up;
        columns[1] |= down;
    }
    return (rows[0] ? close_across(bundle, occluder, rows[0], columns[0], 1) : 0) +
           (rows[1] ? close_across(bundle, occluder, rows[1], columns[1], -1) : 0);
}
