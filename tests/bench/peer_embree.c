#include "peer_embree.h"

#include <string.h>

const peer_embree_way peer_embree_ways[PEER_EMBREE_WAYS] = {
    {"Morton build", RTC_BUILD_QUALITY_LOW, RTC_BUILD_QUALITY_LOW},
    {"SAH build", RTC_BUILD_QUALITY_MEDIUM, RTC_BUILD_QUALITY_MEDIUM},
    {"refit", RTC_BUILD_QUALITY_LOW, RTC_BUILD_QUALITY_REFIT},
};

// Embree hands callbacks the context, so the exact ray and the verdict travel with it.
typedef struct cast_context {
    struct RTCIntersectContext embree;
    const hit_ray *ray;
    double fraction;
    int32_t entity;
} cast_context;

static void fail_on_error(void *context, enum RTCError code, const char *message) {
    (void)context;
    bench_fail("Embree: error %d: %s", code, message);
}

RTCDevice peer_embree_device(void) {
    RTCDevice device = rtcNewDevice("threads=1");
    if (!device) bench_fail("Embree cannot start");
    rtcSetDeviceErrorFunction(device, fail_on_error, NULL);
    return device;
}

static RTCScene scene_of(RTCDevice device, RTCGeometry geometry, enum RTCSceneFlags flags,
                         enum RTCBuildQuality quality) {
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneFlags(scene, flags);
    rtcSetSceneBuildQuality(scene, quality);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
    return scene;
}

RTCScene peer_embree_map(RTCDevice device, const hit_mesh *mesh) {
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    float *vertices = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 3 * sizeof(float),
                                              mesh->vertex_count);
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++)
        vertices[i] = (float)hit_axis(mesh->vertices[i / 3], (int)(i % 3));
    void *indices = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 3 * sizeof(uint32_t),
                                            mesh->triangle_count);
    memcpy(indices, mesh->indices, 3 * sizeof(uint32_t) * mesh->triangle_count);
    rtcSetGeometryBuildQuality(geometry, RTC_BUILD_QUALITY_HIGH);
    rtcCommitGeometry(geometry);
    RTCScene scene = scene_of(device, geometry, RTC_SCENE_FLAG_ROBUST, RTC_BUILD_QUALITY_HIGH);
    rtcCommitScene(scene);
    return scene;
}

static float lesser(float a, float b) { return a < b ? a : b; }
static float greater(float a, float b) { return a > b ? a : b; }

static void bound_body(const struct RTCBoundsFunctionArguments *arguments) {
    const peer_span *span = arguments->geometryUserPtr;
    const peer_capsule *earlier = &span->earlier[arguments->primID], *later = &span->later[arguments->primID];
    float radius = (float)bench_hitbox.shape.capsule.radius, low[3], high[3];
    for (int i = 0; i < 3; i++) {
        low[i] = lesser(lesser(earlier->a[i], earlier->b[i]), lesser(later->a[i], later->b[i])) - radius;
        high[i] = greater(greater(earlier->a[i], earlier->b[i]), greater(later->a[i], later->b[i])) + radius;
    }
    *arguments->bounds_o = (struct RTCBounds){low[0], low[1], low[2], 0, high[0], high[1], high[2], 0};
}

static void intersect_body(const struct RTCIntersectFunctionNArguments *arguments) {
    cast_context *context = (cast_context *)arguments->context;
    struct RTCRayHit *query = (struct RTCRayHit *)arguments->rayhit;
    float distance =
        (float)peer_ray_body(context->ray, arguments->geometryUserPtr, arguments->primID, context->fraction);
    if (distance >= query->ray.tfar) return;
    query->ray.tfar = distance;
    query->hit.geomID = arguments->geomID;
    context->entity = (int32_t)arguments->primID + 1;
}

RTCScene peer_embree_bodies(RTCDevice device, const peer_embree_way *way, peer_span *span, size_t count) {
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_USER);
    rtcSetGeometryUserPrimitiveCount(geometry, (unsigned)count);
    rtcSetGeometryUserData(geometry, span);
    rtcSetGeometryBoundsFunction(geometry, bound_body, NULL);
    rtcSetGeometryIntersectFunction(geometry, intersect_body);
    rtcSetGeometryBuildQuality(geometry, way->geometry);
    return scene_of(device, geometry, RTC_SCENE_FLAG_DYNAMIC, way->scene);
}

void peer_embree_update(RTCScene bodies) {
    rtcCommitGeometry(rtcGetGeometry(bodies, 0));
    rtcCommitScene(bodies);
}

bench_answer peer_embree_cast(RTCScene scene, const hit_ray *ray, double fraction) {
    cast_context context = {.ray = ray, .fraction = fraction};
    rtcInitIntersectContext(&context.embree);
    struct RTCRayHit query;
    query.ray = (struct RTCRay){.org_x = (float)ray->origin.x,
                                .org_y = (float)ray->origin.y,
                                .org_z = (float)ray->origin.z,
                                .dir_x = (float)ray->direction.x,
                                .dir_y = (float)ray->direction.y,
                                .dir_z = (float)ray->direction.z,
                                .tfar = (float)ray->max_distance,
                                .mask = UINT32_MAX};
    query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    rtcIntersect1(scene, &context.embree, &query);
    return (bench_answer){query.hit.geomID == RTC_INVALID_GEOMETRY_ID ? INFINITY : query.ray.tfar, context.entity};
}
