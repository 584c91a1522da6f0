// What every query has in common: whose view it takes, of which moment.
#pragma once

#include "api/call.h"
#include "match/rewind.h"

enum { HIT_USUAL_RAY_RANGE = 1000 }; // metres

// A field that is a point or an entity.
typedef struct hit_place {
    hit_vec3 point;
    int32_t entity; // 0 for a point
    bool given;
} hit_place;

extern const hit_type hit_type_place;

typedef struct hit_view_fields {
    hit_list ignore;
    hit_at at;
    uint32_t mask;
    bool has_mask;
} hit_view_fields;

// For a struct with a member `view`.
// clang-format off
#define HIT_VIEW_FIELDS(record, usual_mask)                                                                            \
    {HIT_FIELD_AT("mask", record, view.mask, layers), HIT_GIVEN(record, view.has_mask),                                \
     .doc = "The layers that count; " #usual_mask " if left out."},                                                    \
    {HIT_FIELD_AT("ignore", record, view.ignore, list), HIT_LIST_OF(id), .optional = true,                             \
     .range = {0, HIT_MAX_ENTITIES}, .doc = "Entities that do not count."},                                            \
    {HIT_FIELD_AT("at", record, view.at, at), .optional = true, .doc = "A moment of the past."}
// clang-format on

// It points into itself, so it stays where it was opened.
typedef struct hit_view {
    hit_moment at;
    hit_scene scene;
    hit_filter filter;
    hit_fog_filter fog_filter;
} hit_view;

// A player's view is of the present and of whom it knows, itself aside; it may ask for no other.
bool hit_view_open(hit_call *call, const hit_view_fields *fields, hit_view *view);

// Settles where a query starts: a host must say, and a player starts at its eye or near it.
bool hit_view_origin(hit_call *call, const char *subject, bool given, hit_vec3 *origin);

// The work that a sweep's width adds, in rays, so that wide ones do not run one after another.
static inline size_t hit_width_work(double radius) { return (size_t)hit_min(4 * radius * radius, HIT_SLICE); }
