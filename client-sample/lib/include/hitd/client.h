// The C client of hitd. A client belongs to one thread at a time, and starts none. Times are seconds.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

// The library's, such as "0.2.0".
const char *hitd_version(void);

// Errors. Every `error` argument may be NULL.

// Codes from 400 up are the server's refusals, after which the connection stays usable, unless it was the
// connection itself that was refused: hitd_update tells.
enum {
    HITD_ERROR_USAGE = 1,      // the call was wrong, and nothing was sent
    HITD_ERROR_CONNECTION = 2, // the server is absent or gone; this and those below end the connection
    HITD_ERROR_TIMEOUT = 3,
    HITD_ERROR_PROTOCOL = 4, // the server sent nonsense
    HITD_ERROR_MEMORY = 5,
};

typedef struct hitd_error {
    int code;
    char subject[128]; // such as "hitboxes[0].radius" or "cooldown"
    char message[512]; // "subject: what is wrong"
} hitd_error;

// Values: the fields of calls, results and events. A value borrows all that it points to.

typedef enum hitd_type {
    HITD_TYPE_NIL,
    HITD_TYPE_BOOLEAN,
    HITD_TYPE_INTEGER,
    HITD_TYPE_NUMBER,
    HITD_TYPE_TEXT,
    HITD_TYPE_BYTES,
    HITD_TYPE_ARRAY,
    HITD_TYPE_MAP,
    HITD_TYPE_VECTOR, // these two are short ways to send an array of numbers, and are never received
    HITD_TYPE_NUMBERS,
} hitd_type;

// Zeroed, it is nil, which stands for an absent field or for no fields.
typedef struct hitd_value {
    hitd_type type;
    size_t count; // of bytes, items, fields or numbers
    union {
        bool boolean;
        int64_t integer;
        double number;
        const char *bytes; // text too; when received, they end in an extra NUL and are aligned for any type
        const struct hitd_value *items;
        const struct hitd_field *fields;
        const double *numbers;
        double vector[3];
    };
} hitd_value;

typedef struct hitd_field {
    const char *name;
    hitd_value value;
} hitd_field;

hitd_value hitd_nil(void);
hitd_value hitd_boolean(bool boolean);
hitd_value hitd_integer(int64_t integer);
hitd_value hitd_number(double number);
hitd_value hitd_text(const char *text); // nil for NULL
hitd_value hitd_bytes(const void *bytes, size_t count);
hitd_value hitd_vector(double x, double y, double z);
hitd_value hitd_numbers(const double *numbers, size_t count); // nil for NULL
hitd_value hitd_array(const hitd_value *items, size_t count);
hitd_value hitd_map(const hitd_field *fields, size_t count);

#ifndef __cplusplus
// HITD_MAP({"id", hitd_integer(7)}, {"name", hitd_text("door")}) lasts until the end of the enclosing block.
#define HITD_MAP(...) hitd_map((hitd_field[]){__VA_ARGS__}, sizeof((hitd_field[]){__VA_ARGS__}) / sizeof(hitd_field))
#define HITD_ARRAY(...) \
    hitd_array((hitd_value[]){__VA_ARGS__}, sizeof((hitd_value[]){__VA_ARGS__}) / sizeof(hitd_value))
#endif

// Readers take NULL and any type, so they can be chained: hitd_get(hitd_item(hitd_get(result, "hits"), 0), "entity").
const hitd_value *hitd_get(const hitd_value *map, const char *name); // NULL if absent or nil
const hitd_value *hitd_item(const hitd_value *array, size_t index);  // NULL past the end
size_t hitd_length(const hitd_value *array);
bool hitd_as_boolean(const hitd_value *value, bool fallback);
int64_t hitd_as_integer(const hitd_value *value, int64_t fallback);
double hitd_as_number(const hitd_value *value, double fallback);
const char *hitd_as_text(const hitd_value *value, const char *fallback);
bool hitd_as_numbers(const hitd_value *array, double *numbers, size_t count); // its first `count` items

// Connections.

typedef struct hitd_client hitd_client;

// Callbacks run inside hitd_update, hitd_receive, hitd_close and the blocking calls, and what they are given lasts
// until they return. They may send and draw, but not call any of those.
typedef void hitd_event_callback(void *context, const char *event, const hitd_value *fields);
// Exactly one of `result` and `error` is NULL.
typedef void hitd_reply_callback(void *context, const hitd_value *result, const hitd_error *error);

// Zeroed, it is a player at 127.0.0.1:7777 on TCP.
typedef struct hitd_options {
    // "HOST[:PORT]", or the same after "tcp://", "udp://", "tls://", "ws://" or "wss://". With the library `hitd`,
    // "local://" is a server in this process.
    const char *address;
    const char *role, *token, *name; // with a token, "tcp://" and "udp://" are encrypted
    double timeout;                  // how long the server may keep the next reply waiting; 0 for 10 s
    hitd_event_callback *on_event;
    // A clock and a transport of your own, each optional. With `send`, the client opens no socket: it hands you
    // whole messages, and you give the server's bytes to hitd_receive.
    double (*now)(void *context);
    void (*send)(void *context, const void *bytes, size_t size, bool reliable);
    void *context; // for the three above
    // For "tls://" and "wss://", each optional: a PEM file of the authorities to trust in place of the system's, and
    // the name that the certificate must have in place of HOST.
    const char *ca_file, *server_name;
    // Encrypts only where the scheme says so, and sends any token to any address. Without it, "ws://" sends an address
    // that is not private only a player's token with a `jti`, and refuses others with 403.
    bool plaintext;
} hitd_options;

// Connects and says `hello`, but joins no world. It blocks until the server has answered.
hitd_client *hitd_connect(const hitd_options *options, hitd_error *error);
// The same without blocking, except to look up a host name. Calls may follow at once.
hitd_client *hitd_open(const hitd_options *options, hitd_error *error);
// Fails the requests that still wait, drops what is not yet sent, and frees the client.
void hitd_close(hitd_client *client);

// Sends, receives and runs callbacks, after waiting no longer than `wait` for something to do. Call it every frame.
// False once the connection has ended.
bool hitd_update(hitd_client *client, double wait, hitd_error *error);
// The next bytes from the server, for a transport of your own.
bool hitd_receive(hitd_client *client, const void *bytes, size_t size, hitd_error *error);
// For your own event loop to watch, or -1. It may change until `hello` is answered.
intptr_t hitd_socket(const hitd_client *client);

// Calls. Each of the three fills in `time`, `at`, `epoch` and `seq` on a move or a shot, unless you give them, and
// `recent` on UDP or a transport of your own.

// Blocks. The result lasts until the next blocking call; it is NULL on failure.
const hitd_value *hitd_call(hitd_client *client, const char *method, hitd_value fields, hitd_error *error);
// Never blocks, so requests are pipelined. If it returns true, `on_reply` (which may be NULL) runs exactly once.
bool hitd_request(hitd_client *client, const char *method, hitd_value fields, hitd_reply_callback *on_reply,
                  void *context, hitd_error *error);
// Never blocks and has no reply. A refusal comes as the event "error".
bool hitd_notify(hitd_client *client, const char *method, hitd_value fields, hitd_error *error);

// Holds the calls that follow, so that they leave together: at hitd_flush, or at the next hitd_update or blocking call.
// It makes no difference on "local://", or on a transport of your own.
void hitd_hold(hitd_client *client);
bool hitd_flush(hitd_client *client, hitd_error *error);

// Drawing.

typedef struct hitd_pose {
    int32_t id;
    double position[3];
    double rotation[4]; // x, y, z, w
} hitd_pose;

typedef struct hitd_clip {
    const char *name; // NULL for the model at rest
    double time;      // wrap it by the clip's duration if it loops, and else clamp it
    double weight;    // its share of a cross-fade
    bool loop;
} hitd_clip;

// Its names last until the client is closed.
typedef struct hitd_animation {
    double pitch;       // by which a player looks up
    const char *stance; // NULL for one who stands, or is no player
    hitd_clip clips[2]; // the one that plays, if any; and during a fade, the one before
    size_t clip_count;
} hitd_animation;

typedef struct hitd_view {
    bool ready;             // false until a snapshot has come
    double at[3];           // [a, b, f]: the moment drawn, as the server takes it
    const hitd_pose *poses; // by ascending id, your own entity among them; they last until the next hitd_draw
    size_t count;
    const hitd_animation *animations; // one for each pose
} hitd_view;

// Where to draw everything now, in the world last joined. Later moves and shots are judged against this view.
hitd_view hitd_draw(hitd_client *client);

// A part of a projectile's flight: from its launch, or from a bounce.
typedef struct hitd_leg {
    double tick, from[3];
    bool has_velocity;
    double velocity[3];
    // The rest are a launch's. For a locked projectile, keep `to` where you draw its target.
    double duration, to[3], bend[3], gravity, drag; // `bend` includes the `arc`
} hitd_leg;

// Reads a `launched` or a `bounced` event.
hitd_leg hitd_as_leg(const hitd_value *event);
// Where a projectile is at a tick. `legs` are its launch and then its bounces, in order, so `count` is 1 at least.
void hitd_projectile_place(const hitd_leg *legs, size_t count, double tick, double tick_rate, double place[3]);

// The common calls, typed.

typedef struct hitd_hit {
    bool found;
    double distance, point[3], normal[3];
    int32_t collider;       // -1 for an entity
    int32_t entity, hitbox; // 0 and -1 for the level
} hitd_hit;

// Reads an item of `hits`, or a `hit` event. The impact of a hidden enemy's shot tells no `distance`, and has 0.
hitd_hit hitd_as_hit(const hitd_value *value);

// These block. `world` may be NULL for the default, `entity` NULL, and `more` holds any further fields, or is nil.
bool hitd_join(hitd_client *client, const char *world, int32_t *entity, hitd_error *error);
// What `level.get` gives, at any size and on any transport. It lasts as hitd_call's result does; NULL on failure.
const hitd_value *hitd_get_level(hitd_client *client, const char *world, hitd_error *error);
bool hitd_raycast(hitd_client *client, const double origin[3], const double direction[3], hitd_value more,
                  hitd_hit *hit, hitd_error *error);
bool hitd_line_of_sight(hitd_client *client, const double from[3], const double to[3], hitd_value more, bool *visible,
                        hitd_error *error);

// An entity's bones, each as seven numbers: its position and rotation in the entity's space.
typedef struct hitd_bones {
    int32_t id;
    const float (*bones)[7];
    size_t count;
} hitd_bones;

// These do not. The first three are a host's; a pose whose rotation is all zero keeps the one that its entity has.
// The others are a player's: a move's `rotation` and a shot's `position` may be NULL.
bool hitd_move_entities(hitd_client *client, const hitd_pose *poses, size_t count, hitd_error *error);
bool hitd_teleport_entities(hitd_client *client, const hitd_pose *poses, size_t count, hitd_error *error);
bool hitd_pose_entities(hitd_client *client, const hitd_bones *poses, size_t count, hitd_error *error);
bool hitd_move(hitd_client *client, const double position[3], const double rotation[4], hitd_error *error);
bool hitd_fire(hitd_client *client, const char *weapon, const double position[3], const double direction[3],
               hitd_reply_callback *on_reply, void *context, hitd_error *error);

// Reconciling a correction.

// A move, or a shot with a position, that this client sent.
typedef struct hitd_past_move {
    int64_t seq;
    double time, position[3];
} hitd_past_move;

// Of the latest such move; 0 before the first.
int64_t hitd_latest_seq(const hitd_client *client);
// Counts those of the last 128 in this world that came after `seq`, a correction's, and points `moves` at the oldest.
// They last until the next message is sent.
size_t hitd_moves_since(const hitd_client *client, int64_t seq, const hitd_past_move **moves);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
