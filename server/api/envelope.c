#include "api/envelope.h"

#include "base/hash.h"
#include "protocol/pack.h"

static bool is_named(const char *known, hit_bytes name) {
    return strlen(known) == name.size && memcmp(known, name.bytes, name.size) == 0;
}

// The bucket that has the method, or else the one that would.
static size_t bucket_of(const hit_server *server, hit_bytes name) {
    size_t at = hit_hash(name.bytes, name.size) % HIT_METHOD_BUCKETS;
    while (server->methods_by_name[at] && !is_named(server->methods_by_name[at]->name, name))
        at = (at + 1) % HIT_METHOD_BUCKETS;
    return at;
}

void hit_methods_index(hit_server *server) {
    for (const hit_method_group *group = hit_method_groups; group->methods; group++) {
        for (const hit_method *method = group->methods; method->name; method++)
            server->methods_by_name[bucket_of(server, (hit_bytes){method->name, strlen(method->name)})] = method;
    }
}

static bool read_ticket(hit_reader *reader, hit_ticket *ticket) {
    uint32_t size = hit_reader_next(reader).size;
    int64_t type;
    if (!hit_value_integer(hit_reader_next(reader), &type)) return false;
    ticket->is_request = type == HIT_REQUEST;
    if (ticket->is_request) return size == 4 && hit_value_integer(hit_reader_next(reader), &ticket->id);
    return type == HIT_NOTIFICATION && size == 3;
}

bool hit_envelope_read(const hit_server *server, hit_bytes message, hit_envelope *envelope) {
    hit_reader reader = hit_reader_of(message);
    *envelope = (hit_envelope){.size = message.size};
    if (!read_ticket(&reader, &envelope->ticket)) return false;
    hit_value text = hit_reader_next(&reader);
    if (text.kind == HIT_VALUE_STRING) {
        envelope->name =
            (hit_bytes){text.bytes, text.size < HIT_LONGEST_METHOD_NAME ? text.size : HIT_LONGEST_METHOD_NAME};
        envelope->ticket.method = server->methods_by_name[bucket_of(server, envelope->name)];
    }
    envelope->params = (hit_bytes){reader.at, (size_t)(reader.end - reader.at)};
    return true;
}

bool hit_envelope_field(const hit_envelope *envelope, const hit_field *field, hit_arena *scratch, void *value) {
    hit_bytes bytes = envelope->params;
    if (bytes.size == 0) return false;
    hit_error ignored;
    hit_reader params = {bytes.bytes, bytes.bytes + bytes.size, scratch, &ignored};
    hit_value fields = hit_reader_next(&params).kind == HIT_VALUE_ARRAY ? hit_reader_next(&params) : (hit_value){0};
    for (size_t i = 0; fields.kind == HIT_VALUE_MAP && i < fields.size; i++) {
        hit_value key = hit_reader_next(&params);
        if (key.kind != HIT_VALUE_STRING) break;
        if (hit_value_is(key, field->name)) return field->type->read(&params, field, value);
        hit_reader_skip(&params);
    }
    return false;
}
