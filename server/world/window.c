#include "world/window.h"

#include "geometry/tolerance.h"

// The widest at which a square lattice has a point in every circle 20 cm across.
#define SPACING 0.14
#define LEAST_DEPTH 0.05

enum { COLUMNS_AT_ONCE = 8 };

static int points_across(double half) { return (int)hit_min(2 * half / SPACING + 2, HIT_WINDOW_POINTS); }

bool hit_window_open(hit_window *window, hit_vec3 eye, hit_vec3 center, hit_vec3 half) {
    hit_vec3 way = hit_sub(center, eye);
    double level = sqrt(way.x * way.x + way.z * way.z), distance = hit_length(way);
    hit_vec3 ahead = distance > HIT_SKIN ? hit_scale(way, 1 / distance) : hit_vec(0, 1, 0);
    hit_vec3 right = level > HIT_SKIN ? hit_scale(hit_vec(way.z, 0, -way.x), 1 / level) : hit_vec(1, 0, 0);
    hit_vec3 up = hit_cross(ahead, right);
    double width = hit_dot(half, hit_abs(right)), height = hit_dot(half, hit_abs(up));
    double depth = distance - hit_dot(half, hit_abs(ahead));

    window->eye = eye;
    window->ahead = hit_scale(ahead, hit_max(depth, LEAST_DEPTH));
    window->right = hit_scale(right, width);
    window->up = hit_scale(up, height);
    window->columns = points_across(width);
    window->rows = points_across(height);
    window->shadow_count = 0;
    for (int i = 0; i < window->columns; i++) window->open[i] = UINT32_MAX >> (HIT_WINDOW_POINTS - window->rows);
    return depth >= LEAST_DEPTH;
}

// Sets a side of the shadow to where the way from the eye, dotted with `normal`, is at least `offset`. Returns by how
// much the window's worst corner passes; and has `misses` say if even its best one fails.
static inline double set_side(const hit_window *window, hit_shadow *shadow, int side, hit_vec3 normal, double offset,
                              bool *misses) {
    double base = shadow->base[side] = hit_dot(normal, window->ahead) - offset;
    double per_x = shadow->per_x[side] = hit_dot(normal, window->right);
    double per_y = shadow->per_y[side] = hit_dot(normal, window->up);
    *misses |= base + fabs(per_x) + fabs(per_y) < 0;
    return base - fabs(per_x) - fabs(per_y);
}

// The rows that the shadow covers in each of several columns run from `first` to just before `end`.
static void shade(const hit_window *window, const hit_shadow *shadow, int column, int first[COLUMNS_AT_ONCE],
                  int end[COLUMNS_AT_ONCE]) {
    float low[COLUMNS_AT_ONCE], high[COLUMNS_AT_ONCE], rows = (float)window->rows;
    for (int i = 0; i < COLUMNS_AT_ONCE; i++) {
        low[i] = -1;
        high[i] = rows - 1;
    }
    double half_rows = (window->rows - 1) / 2.0, x_step = 2.0 / (window->columns - 1);
    for (int side = 0; side < HIT_SHADOW_SIDES; side++) {
        double base = shadow->base[side], per_x = shadow->per_x[side], per_y = shadow->per_y[side];
        if (base >= fabs(per_x) + fabs(per_y)) continue;
        // The row at which this side crosses each column. An upright side is taken to lean, by too little to matter.
        double scale = -half_rows / copysign(hit_max(fabs(per_y), 1e-3 * fabs(per_x)), per_y);
        float start = (float)(half_rows + scale * (base + per_x * (column * x_step - 1)));
        float step = (float)(scale * per_x * x_step);
        float below = signbit(per_y) ? -INFINITY : start, above = signbit(per_y) ? start : INFINITY;
        for (int i = 0; i < COLUMNS_AT_ONCE; i++) {
            float floor = below + step * (float)i, ceiling = above + step * (float)i;
            low[i] = floor > low[i] ? floor : low[i];
            high[i] = ceiling < high[i] ? ceiling : high[i];
        }
    }
    for (int i = 0; i < COLUMNS_AT_ONCE; i++) {
        first[i] = (int)((low[i] < rows - 1 ? low[i] : rows - 1) + 1);
        end[i] = (int)((high[i] > -1 ? high[i] : -1) + 1);
    }
}

static hit_cover close_shaded(hit_window *window, const hit_shadow *shadow) {
    uint32_t closed = 0, left = 0;
    for (int column = 0; column < window->columns; column += COLUMNS_AT_ONCE) {
        int first[COLUMNS_AT_ONCE], end[COLUMNS_AT_ONCE];
        shade(window, shadow, column, first, end);
        for (int i = 0; i < COLUMNS_AT_ONCE && column + i < window->columns; i++) {
            uint32_t shaded = (uint32_t)(UINT64_MAX << first[i] & ~(UINT64_MAX << end[i]));
            closed |= window->open[column + i] & shaded;
            left |= window->open[column + i] &= ~shaded;
        }
    }
    return !closed ? HIT_COVERS_NOTHING : left ? HIT_COVERS_SOME : HIT_COVERS_THE_REST;
}

hit_cover hit_window_draw(hit_window *window, const hit_screen *screen) {
    hit_vec3 corners[4];
    for (int i = 0; i < 4; i++) corners[i] = hit_sub(screen->corners[i], window->eye);
    hit_vec3 normal = hit_cross(hit_sub(corners[2], corners[0]), hit_sub(corners[3], corners[1]));
    double height = hit_dot(normal, corners[0]), winding = copysign(1, height);
    if (height * height <= HIT_SLACK * HIT_SLACK * hit_dot(normal, normal)) return HIT_COVERS_NOTHING;

    // A point is in the shadow if it is beyond the screen's plane, and within the planes from the eye to its edges.
    hit_shadow *shadow = &window->shadows[window->shadow_count];
    bool misses = false;
    double worst = set_side(window, shadow, 4, hit_scale(normal, winding), fabs(height), &misses);
    for (int i = 0; i < 4; i++) {
        hit_vec3 inwards = hit_scale(hit_cross(corners[i], corners[(i + 1) % 4]), winding);
        worst = hit_min(worst, set_side(window, shadow, i, inwards, 0, &misses));
    }
    if (misses) return HIT_COVERS_NOTHING;
    if (worst >= 0) return HIT_COVERS_ALL;
    hit_cover cover = close_shaded(window, shadow);
    // The last place is always left for the next to be worked out in.
    if (cover != HIT_COVERS_NOTHING && window->shadow_count + 1 < HIT_KEPT_SHADOWS) window->shadow_count++;
    return cover;
}

// The bit that is set nearest to halfway between the lowest and the highest, or above that.
static int middle_bit(uint32_t bits) {
    int middle = (__builtin_ctz(bits) + 31 - __builtin_clz(bits)) / 2;
    return middle + __builtin_ctz(bits >> middle);
}

// From the middle of what is open, where a blocker is likeliest to cover much of it.
bool hit_window_take(hit_window *window, hit_vec3 *point) {
    uint32_t columns = 0;
    for (int i = 0; i < window->columns; i++) columns |= (uint32_t)(window->open[i] != 0) << i;
    if (!columns) return false;
    int column = middle_bit(columns), row = middle_bit(window->open[column]);
    window->open[column] &= ~(1U << row);
    *point = hit_along(hit_add(window->eye, window->ahead), window->right, 2.0 * column / (window->columns - 1) - 1);
    *point = hit_along(*point, window->up, 2.0 * row / (window->rows - 1) - 1);
    return true;
}

bool hit_window_hides(const hit_window *window, hit_vec3 point) {
    hit_vec3 way = hit_sub(point, window->eye);
    double share = hit_dot(window->ahead, window->ahead) / hit_dot(way, window->ahead);
    if (!(share > 0 && share <= 1)) return false;
    double x = share * hit_dot(way, window->right) / hit_dot(window->right, window->right);
    double y = share * hit_dot(way, window->up) / hit_dot(window->up, window->up);
    for (const hit_shadow *shadow = window->shadows; shadow < window->shadows + window->shadow_count; shadow++) {
        double worst = INFINITY;
        for (int i = 0; i < HIT_SHADOW_SIDES; i++)
            worst = hit_min(worst, shadow->base[i] + shadow->per_x[i] * x + shadow->per_y[i] * y);
        if (worst >= 0) return true;
    }
    return false;
}
