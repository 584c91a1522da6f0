#include "raw_client.h"

#include "client/codec.h"
#include "protocol/frame.h"
#include "protocol/pack.h"

#include <sys/socket.h>
#include <unistd.h>

enum { READ_SIZE = 256 << 10, ID = 1, RESULT = 3 };

void raw_client_pack(hit_buffer *out, size_t id, const char *method, hitd_value fields) {
    hit_pack_request(out, (int64_t)id, method);
    hitd_encode(&fields, out);
}

void raw_client_write(const raw_client *client, const char *bytes, size_t size) {
    if (send(client->socket, bytes, size, MSG_NOSIGNAL) != (ssize_t)size) bench_fail("cannot write to the server");
}

// 0 if it is not whole.
static size_t size_of_reply(const hit_buffer *replies, size_t offset) {
    hit_frame frame = {0};
    hit_frame_status status = hit_frame_scan(&frame, replies->bytes + offset, replies->size - offset, SIZE_MAX);
    return status == HIT_FRAME_WHOLE ? frame.size : 0;
}

size_t raw_client_read(raw_client *client) {
    hit_buffer *replies = &client->replies;
    ssize_t got = -1;
    if (hit_buffer_reserve(replies, READ_SIZE)) got = read(client->socket, replies->bytes + replies->size, READ_SIZE);
    if (got <= 0) bench_fail("cannot read from the server");
    replies->size += (size_t)got;
    size_t count = 0;
    for (size_t size; (size = size_of_reply(replies, client->whole)) > 0; count++) client->whole += size;
    return count;
}

void raw_client_clear(raw_client *client) { client->replies.size = client->whole = 0; }

const hitd_value *raw_client_result(const raw_client *client, size_t *offset, size_t id, hit_arena *arena) {
    size_t size = size_of_reply(&client->replies, *offset);
    hitd_value reply;
    if (!hitd_decode(client->replies.bytes + *offset, size, arena, &reply) ||
        hitd_as_integer(hitd_item(&reply, ID), -1) != (int64_t)id || hitd_item(&reply, RESULT)->type != HITD_TYPE_MAP)
        bench_fail("request %zu was refused, or not answered in its turn", id);
    *offset += size;
    return hitd_item(&reply, RESULT);
}

raw_client raw_client_join(const bench_server *server) {
    raw_client client = {bench_dial(bench_server_port(server, BENCH_TCP))};
    hit_buffer calls = {0};
    raw_client_pack(&calls, 0, "hello",
                    HITD_MAP({"protocol", hitd_integer(HIT_PROTOCOL)}, {"role", hitd_text("host")},
                             {"events", hitd_boolean(false)}));
    raw_client_pack(&calls, 1, "world.join", hitd_nil());
    raw_client_write(&client, calls.bytes, calls.size);
    for (size_t answered = 0; answered < 2;) answered += raw_client_read(&client);
    hit_buffer_free(&calls);
    return client;
}

void raw_client_close(raw_client *client) {
    close(client->socket);
    hit_buffer_free(&client->replies);
}
