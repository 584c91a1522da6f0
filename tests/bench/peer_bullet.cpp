#include "peer_bullet.h"

#include <btBulletCollisionCommon.h>
#include <cmath>
#include <memory>

static btVector3 vector_of(const double *parts) {
    return {static_cast<btScalar>(parts[0]), static_cast<btScalar>(parts[1]), static_cast<btScalar>(parts[2])};
}

// The world is last, so that it is destroyed while its object still exists.
struct peer_bullet {
    btTriangleMesh mesh;
    std::unique_ptr<btBvhTriangleMeshShape> shape;
    btCollisionObject object;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btCollisionWorld world{&dispatcher, &broadphase, &configuration};
};

peer_bullet *peer_bullet_create(const double *vertices, const uint32_t *indices, size_t triangle_count, int quantized) {
    auto *peer = new peer_bullet;
    for (const uint32_t *corners = indices; corners < indices + 3 * triangle_count; corners += 3)
        peer->mesh.addTriangle(vector_of(vertices + 3 * corners[0]), vector_of(vertices + 3 * corners[1]),
                               vector_of(vertices + 3 * corners[2]));
    peer->shape = std::make_unique<btBvhTriangleMeshShape>(&peer->mesh, quantized != 0);
    peer->object.setCollisionShape(peer->shape.get());
    peer->world.addCollisionObject(&peer->object);
    return peer;
}

void peer_bullet_destroy(peer_bullet *peer) { delete peer; }

float peer_bullet_sweep(const peer_bullet *peer, const double *from, const double *to, double radius) {
    btSphereShape sphere(static_cast<btScalar>(radius));
    btTransform start(btQuaternion::getIdentity(), vector_of(from)), end(btQuaternion::getIdentity(), vector_of(to));
    btCollisionWorld::ClosestConvexResultCallback nearest(start.getOrigin(), end.getOrigin());
    peer->world.convexSweepTest(&sphere, start, end, nearest);
    return nearest.hasHit() ? nearest.m_closestHitFraction : INFINITY;
}
