#include "net/transport/link.h"

#include "net/transport/encryption.h"
#include "protocol/frame.h"
#include "protocol/pack.h"
#include "system/clock.h"

#include <assert.h>
#include <stdio.h>

enum { USUAL_PACKET = 32 << 10 };

bool hit_link_open(hit_link *link, size_t datagram_size, hit_close_notice *notice) {
    assert(!link->client);
    char name[HIT_ADDRESS_TEXT_SIZE + 8];
    snprintf(name, sizeof name, "%s %s", hit_transport_names[link->transport], hit_address_format(&link->address).text);
    hit_server_set_unix_epoch(link->loop->server, hit_unix_epoch()); // for the token that comes next
    hit_error error;
    hit_admission *admission = &link->loop->admission;
    bool is_exposed = !link->is_https && !hit_networks_hold(&admission->plaintext_from, hit_address_ip(&link->address));
    hit_client_def def = {link, name, datagram_size, is_exposed};
    if (hit_admission_enter(admission, link, &error))
        link->client = hit_client_open(link->loop->server, &def, hit_now(), &error);
    if (!link->client) {
        *notice = hit_link_refuse(link, &error);
        return false;
    }
    link->loop->links.open[link->transport]++;
    link->loop->links.opened[link->transport]++;
    return true;
}

void hit_link_close(hit_link *link) {
    if (link->client) {
        hit_client_close(link->client, hit_now());
        link->loop->links.open[link->transport]--;
    }
    link->client = NULL;
    hit_encryption_end(link);
    hit_admission_leave(link);
    hit_loop_forget(link);
}

static void log_end(const hit_link *link, const char *reason) {
    link->loop->links.dropped[link->transport]++;
    hit_log_line(&link->loop->log, "%s %s: closed: %s", hit_transport_names[link->transport],
                 hit_address_format(&link->address).text, reason);
}

static int append_to_notice(void *data, const char *bytes, size_t size) {
    hit_close_notice *notice = data;
    assert(size <= sizeof notice->bytes - notice->size);
    memcpy(notice->bytes + notice->size, bytes, size);
    notice->size += size;
    return 0;
}

static void pack_text(msgpack_packer *packer, const char *text) {
    msgpack_pack_str_with_body(packer, text, strlen(text));
}

// Packed in place, since it may be that memory has run out.
hit_close_notice hit_link_refuse(const hit_link *link, const hit_error *error) {
    log_end(link, error->text);
    hit_close_notice notice = {0};
    msgpack_packer packer = {&notice, append_to_notice};
    msgpack_pack_array(&packer, 3);
    msgpack_pack_int(&packer, HIT_NOTIFICATION);
    pack_text(&packer, "error");
    msgpack_pack_array(&packer, 1);
    msgpack_pack_map(&packer, 3);
    pack_text(&packer, "method");
    pack_text(&packer, "");
    pack_text(&packer, "code");
    msgpack_pack_int(&packer, error->code);
    pack_text(&packer, "message");
    pack_text(&packer, error->text);
    return notice;
}

const char *hit_link_closing(const hit_link *link) {
    const char *reason = hit_client_closing(link->client);
    if (reason) log_end(link, reason);
    return reason;
}

// As many whole messages as fit a usual packet, or one that is larger.
static size_t first_packet_size(hit_output output) {
    size_t size = 0;
    for (;;) {
        hit_frame frame = {0};
        size_t limit = size > 0 ? USUAL_PACKET - size : SIZE_MAX;
        if (hit_frame_scan(&frame, output.bytes + size, output.size - size, limit) != HIT_FRAME_WHOLE)
            return size > 0 ? size : output.size;
        size += frame.size;
        if (size >= USUAL_PACKET) return size;
    }
}

hit_output hit_link_packet_output(hit_link *link) {
    hit_output output = hit_client_output(link->client);
    if (output.unreliable) return output;
    size_t size = output.size;
    if (link->packet_left > 0) {
        size = link->packet_left;
    } else if (size > USUAL_PACKET && !link->within_message) {
        size = first_packet_size(output);
    }
    if (size < output.size) output = (hit_output){output.bytes, size};
    return output;
}

void hit_link_packet_sent(hit_link *link, hit_output output, size_t size) {
    assert(size <= output.size);
    link->packet_left = output.size - size;
    link->within_message = output.rest > 0;
    hit_client_sent(link->client, size);
}
