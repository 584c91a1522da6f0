#include "api/call.h"

#include "api/turns/clock.h"
#include "protocol/token.h"

#include <stdio.h>

typedef struct hello_fields {
    int64_t protocol;
    const char *name;
    hit_bytes token;
    int role;
    bool events;
} hello_fields;

typedef struct hello_result {
    int64_t protocol;
    const char *version;
    int role;
} hello_result;

static bool read_role(const hit_claims *claims, int *role, hit_error *error) {
    for (*role = 0; claims->role[0] && hit_role_names[*role]; ++*role) {
        if (strcmp(claims->role, hit_role_names[*role]) == 0) return true;
    }
    return !claims->role[0] || hit_fail(error, HIT_UNAUTHORIZED, "token: its role is none that there is");
}

static const hit_buffer *secret_for(const hit_server *server, hit_bytes token) {
    bool is_previous =
        hit_has_previous_secret(server) && hit_token_is_signed_with(token.bytes, token.size, &server->previous_secret);
    return is_previous ? &server->previous_secret : &server->secret;
}

static bool take_token(hit_call *call, hello_fields *fields) {
    hit_server *server = call->server;
    const hit_buffer *proved = &call->client->proved_token;
    hit_bytes token = proved->size > 0 ? (hit_bytes){proved->bytes, proved->size} : fields->token;
    double unix_time = server->unix_epoch + server->now;
    hit_claims claims;
    if (token.size == 0) return hit_fail(call->error, HIT_UNAUTHORIZED, "token: this server requires one");
    if (!hit_token_verify(token.bytes, token.size, secret_for(server, token), server->audience, unix_time, &claims,
                          call->error) ||
        !read_role(&claims, &fields->role, call->error)) {
        return false;
    }
    if (call->client->is_exposed && !hit_token_is_single_use(token.bytes, token.size)) {
        return hit_fail(call->error, HIT_FORBIDDEN,
                        "encryption: from this address, only a player's token with a jti may come unencrypted");
    }
    if (claims.jti[0] && !hit_token_spend(&server->spent_tokens, claims.jti, claims.exp, unix_time, call->error)) {
        return false;
    }
    hit_identity *identity = &call->client->identity;
    snprintf(identity->sub, sizeof identity->sub, "%s", claims.sub);
    snprintf(identity->world, sizeof identity->world, "%s", claims.world);
    identity->team = (hit_team){claims.team, claims.has_team};
    return true;
}

static bool hello(hit_call *call, void *given) {
    hello_fields *fields = given;
    hit_client *client = call->client;
    if (fields->protocol != HIT_PROTOCOL) {
        return hit_fail(call->error, HIT_INVALID, "protocol: this server speaks protocol %d", HIT_PROTOCOL);
    }
    if (client->greeted) return hit_fail(call->error, HIT_CONFLICT, "hello: has been said");
    if (call->server->secret.size > 0 && !take_token(call, fields)) return false;

    client->greeted = true;
    hit_buffer_free(&client->proved_token);
    client->peer.role = (hit_role)fields->role;
    client->peer.hears_events = fields->events;
    snprintf(client->identity.name, sizeof client->identity.name, "%s", fields->name ? fields->name : "");
    hit_pointers_remove(&call->server->unauthenticated, client);
    if (hit_is_trusted(client)) {
        client->outbox.limit = HIT_MAX_TRUSTED_OUTPUT;
        // With a secret, these are the connections that an operator must be able to account for.
        if (client->identity.sub[0]) {
            hit_server_log(call->server, "%s: %s \"%s\"", client->address, hit_role_names[fields->role],
                           client->identity.sub);
        }
    }
    *(hello_result *)call->result = (hello_result){HIT_PROTOCOL, HITD_VERSION, fields->role};
    return true;
}

static bool read_token(hit_reader *reader, const hit_field *field, void *value) {
    return hit_type_bytes.read(reader, field, value) || hit_fail(reader->error, HIT_INVALID, ": must be text");
}

// Text that is not looked into here, so that whatever is wrong with a token is 401.
static const hit_type hit_type_token = {"text", sizeof(hit_bytes), read_token};

static const hit_field hello_table[] = {
    {HIT_FIELD(hello_fields, protocol, integer), .required = true, .doc = "1."},
    {HIT_FIELD(hello_fields, role, choice), .choices = hit_role_names, .doc = "Ignored where a token decides it."},
    {HIT_FIELD(hello_fields, token, token), .optional = true,
     .doc = "Required if the server has a secret, unless the [handshake](encryption.md) has proved one."},
    {HIT_FIELD(hello_fields, name, text), .optional = true, .doc = "The name of a player's entity."},
    {HIT_FIELD(hello_fields, events, flag), .doc = "False for a client library that cannot take notifications."},
    {0},
};

static const hit_field hello_result_table[] = {
    {HIT_FIELD(hello_result, protocol, integer), .doc = "1."},
    {HIT_FIELD(hello_result, version, text), .doc = "The server's version."},
    {HIT_FIELD(hello_result, role, choice), .choices = hit_role_names, .doc = "The one granted."},
    {0},
};

typedef struct ping_result {
    double tick;
} ping_result;

static bool ping(hit_call *call, void *fields) {
    (void)fields;
    ((ping_result *)call->result)->tick = hit_room_tick(call->room);
    return true;
}

static const hit_field ping_result_table[] = {
    {HIT_FIELD(ping_result, tick, amount), .doc = "The latest; in a real-time world, with the fraction gone by since."},
    {0},
};

const hit_method hit_session_methods[] = {
    {"hello", HIT_FOR_ALL, HIT_GREETS, hello,
     HIT_TABLE(hello_table, hello_fields, &(const hello_fields){.events = true}),
     HIT_TABLE(hello_result_table, hello_result), "Must be the first call, and is made only once."},
    {"ping", HIT_FOR_ALL, HIT_QUERY | HIT_BRIEF, ping, NULL, HIT_TABLE(ping_result_table, ping_result),
     "The world's time."},
    {0},
};
