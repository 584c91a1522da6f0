#include "support/oracle_line.h"

#include "support/oracle_math.h"

static const double PRECISION = 1e-9;

static oracle_approach probe(const oracle_piece *piece, const hit_ray *ray, double along) {
    return (oracle_approach){along, oracle_distance(piece, ahead(ray->origin, ray->direction, along))};
}

// A golden-section search. The distance changes no faster than the place does, which ends a hopeless search early.
oracle_approach oracle_closest(const oracle_piece *piece, const hit_ray *ray, double interest) {
    const double golden = 0.3819660112501051;
    double abreast = dot(minus(piece->center, ray->origin), ray->direction), reach = piece->reach + interest;
    double low = fmax(abreast - reach, 0), high = fmin(abreast + reach, ray->max_distance);
    if (low > high || apart(ahead(ray->origin, ray->direction, abreast), piece->center) > reach)
        return (oracle_approach){0, INFINITY};
    oracle_approach best = probe(piece, ray, low + golden * (high - low));
    while (high - low > PRECISION && best.distance - (high - low) <= interest) {
        double far_end = best.along - low > high - best.along ? low : high;
        oracle_approach other = probe(piece, ray, best.along + golden * (far_end - best.along));
        double worse = other.distance < best.distance ? best.along : other.along;
        if (other.distance < best.distance) best = other;
        if (worse < best.along)
            low = worse;
        else
            high = worse;
    }
    return best;
}

double oracle_crossing(const oracle_piece *piece, const hit_ray *ray, double level, double within, double beyond) {
    if (probe(piece, ray, beyond).distance <= level) return beyond;
    while (fabs(within - beyond) > PRECISION) {
        double middle = (within + beyond) / 2;
        if (probe(piece, ray, middle).distance <= level)
            within = middle;
        else
            beyond = middle;
    }
    return within;
}

bool oracle_confronts(const oracle_piece *piece, const hit_ray *ray) {
    return oracle_is_solid(piece) || fabs(dot(oracle_face_normal(&piece->triangle), ray->direction)) > 1e-5;
}
