#include "levels/gltf/document.h"

#include "base/text_file.h"
#include "levels/source_file.h"
#include "protocol/json.h"

#include <libxml/uri.h>
#include <meshoptimizer.h>

enum { GLB_HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8, MESHOPT_WIDEST_VERTEX = 256 };

typedef struct hit_gltf_buffer {
    hit_bytes bytes;
    hit_buffer loaded; // from its URI, if it has one
    hit_error absence; // why it has no bytes
} hit_gltf_buffer;

bool hit_gltf_numbers(const json_t *owner, const char *key, size_t count, double *numbers, hit_error *error) {
    const json_t *list = json_object_get(owner, key);
    for (size_t i = 0; list && i < count; i++) {
        if (json_array_size(list) != count || !json_is_number(json_array_get(list, i)))
            return hit_fail(error, HIT_INVALID, "%s must be %zu numbers", key, count);
        numbers[i] = json_number_value(json_array_get(list, i));
    }
    return true;
}

// A URI should escape its spaces and accents, but not every exporter does.
static bool load_file(hit_builder *builder, const char *uri, hit_buffer *bytes, hit_error *absence) {
    char *unescaped = xmlURIUnescapeString(uri, 0, NULL);
    const char *path = hit_source_resolve(builder, builder->path, unescaped ? unescaped : uri);
    const char *as_written = hit_source_resolve(builder, builder->path, uri);
    xmlFree(unescaped);
    if (!path || !as_written) return false;
    if (!hit_source_read(hit_source_exists(path) || !hit_source_exists(as_written) ? path : as_written, bytes, absence))
        hit_fail_within(absence, "%s: ", path);
    return true;
}

static bool load_buffer(hit_builder *builder, const json_t *json, hit_gltf_buffer *buffer) {
    const char *uri = hit_json_text(json, "uri");
    bool in_uri = strncmp(uri, "data:", strlen("data:")) == 0;
    if (in_uri)
        hit_base64_decode(strchr(uri, ',') ? strchr(uri, ',') + 1 : "", &buffer->loaded, &buffer->absence);
    else if (*uri && !load_file(builder, uri, &buffer->loaded, &buffer->absence))
        return false;
    if (*uri) buffer->bytes = (hit_bytes){buffer->loaded.bytes, buffer->loaded.size};

    double wanted = hit_json_number(json, "byteLength", 0);
    if (!buffer->absence.code && (double)buffer->bytes.size < wanted)
        hit_fail(&buffer->absence, HIT_INVALID, "%s: is truncated: it has %zu bytes of %.0f",
                 *uri && !in_uri ? uri : "its buffer", buffer->bytes.size, wanted);
    return true;
}

void *hit_gltf_take(hit_gltf *gltf, double count, size_t item_size) {
    if (!(count * (double)item_size <= (double)(HIT_GLTF_MAX_DECODED - gltf->decoded_size))) {
        hit_fail(gltf->builder->error, HIT_TOO_LARGE, "decodes to more than the limit of %d bytes",
                 HIT_GLTF_MAX_DECODED);
        return NULL;
    }
    size_t size = (size_t)count * item_size;
    gltf->decoded_size += size;
    void *room = hit_builder_take(gltf->builder, size, 1);
    return room ? memset(room, 0, size) : NULL;
}

static void *take_for_each(hit_gltf *gltf, const char *list, size_t item_size) {
    return hit_gltf_take(gltf, (double)json_array_size(json_object_get(gltf->json, list)), item_size);
}

// `embedded` is a GLB's own buffer.
static bool load_buffers(hit_gltf *gltf, hit_bytes embedded) {
    gltf->buffers = take_for_each(gltf, "buffers", sizeof *gltf->buffers);
    gltf->views = take_for_each(gltf, "bufferViews", sizeof *gltf->views);
    gltf->accessors = take_for_each(gltf, "accessors", sizeof *gltf->accessors);
    if (!gltf->buffers || !gltf->views || !gltf->accessors) return false;
    const json_t *list = json_object_get(gltf->json, "buffers");
    for (size_t i = 0; i < json_array_size(list); i++) {
        gltf->buffers[gltf->buffer_count++].bytes = embedded;
        if (!load_buffer(gltf->builder, json_array_get(list, i), &gltf->buffers[i])) return false;
    }
    return true;
}

static size_t number_at(const hit_buffer *file, size_t at) {
    const unsigned char *bytes = (const unsigned char *)file->bytes + at;
    return bytes[0] | (size_t)bytes[1] << 8 | (size_t)bytes[2] << 16 | (size_t)bytes[3] << 24;
}

static bool split_glb(const hit_buffer *file, hit_buffer *text, hit_bytes *embedded, hit_error *error) {
    size_t size = file->size < GLB_HEADER_SIZE ? GLB_HEADER_SIZE : number_at(file, 8);
    if (size > file->size)
        return hit_fail(error, HIT_INVALID, "is truncated: it has %zu bytes of %zu", file->size, size);
    if (number_at(file, 4) != 2) return hit_fail(error, HIT_INVALID, "is glTF %zu, not glTF 2", number_at(file, 4));
    for (size_t at = GLB_HEADER_SIZE; at + CHUNK_HEADER_SIZE <= size;) {
        hit_bytes chunk = {file->bytes + at + CHUNK_HEADER_SIZE, number_at(file, at)};
        if (chunk.size > size - at - CHUNK_HEADER_SIZE)
            return hit_fail(error, HIT_INVALID, "byte %zu: a chunk is truncated", at);
        if (at == GLB_HEADER_SIZE) hit_buffer_append(text, chunk.bytes, chunk.size);
        if (memcmp(file->bytes + at + 4, "BIN", 4) == 0) *embedded = chunk;
        at += CHUNK_HEADER_SIZE + chunk.size;
    }
    return !text->failed || hit_fail_no_memory(error);
}

bool hit_gltf_open(hit_gltf *gltf, hit_builder *builder, hit_buffer *file) {
    *gltf = (hit_gltf){builder};
    hit_buffer chunk = {0};
    hit_bytes embedded = {0};
    bool binary = hit_source_starts_with(file, "glTF");
    hit_buffer *text = binary ? &chunk : file;
    if ((!binary || split_glb(file, text, &embedded, builder->error)) && hit_text_decode(text, builder->error))
        gltf->json = hit_json_parse(text->bytes, text->size, builder->error);
    hit_buffer_free(&chunk);
    if (!gltf->json && !binary && hit_source_has_extension(builder->path, ".glb"))
        return hit_fail(builder->error, HIT_INVALID, "is no GLB: it does not start with \"glTF\"");
    if (!gltf->json) return false;
    if (*hit_json_text(json_object_get(gltf->json, "asset"), "version") != '2')
        return hit_fail(builder->error, HIT_INVALID, "asset.version: is not glTF 2");
    return load_buffers(gltf, embedded);
}

void hit_gltf_close(hit_gltf *gltf) {
    for (size_t i = 0; i < gltf->buffer_count; i++) hit_buffer_free(&gltf->buffers[i].loaded);
    json_decref(gltf->json);
}

static const hit_gltf_buffer *buffer_of(const hit_gltf *gltf, const json_t *range) {
    const json_t *index = json_object_get(range, "buffer");
    return hit_gltf_find(gltf, "buffers", index) ? &gltf->buffers[(size_t)json_number_value(index)] : NULL;
}

// `range` names a buffer, an offset and a length.
static bool slice(const hit_gltf *gltf, const json_t *range, hit_bytes *bytes) {
    hit_error *error = gltf->builder->error;
    const hit_gltf_buffer *buffer = buffer_of(gltf, range);
    if (!buffer) return hit_fail(error, HIT_INVALID, "its buffer view or buffer is missing");
    if (buffer->absence.is_no_memory) return hit_fail_no_memory(error);
    if (buffer->absence.code) return hit_fail(error, HIT_INVALID, "%s", buffer->absence.text);
    double start = hit_json_number(range, "byteOffset", 0), length = hit_json_number(range, "byteLength", 0);
    if (!(start >= 0 && length >= 1 && start + length <= (double)buffer->bytes.size))
        return hit_fail(error, HIT_INVALID, "its buffer view is empty, or runs past the end of its buffer");
    *bytes = (hit_bytes){buffer->bytes.bytes + (size_t)start, (size_t)length};
    return true;
}

// The library asserts on a stride or a count that the extension forbids, so those are checked here.
static bool decode_meshopt(hit_gltf *gltf, const json_t *meshopt, hit_bytes *bytes) {
    hit_error *error = gltf->builder->error;
    const char *mode = hit_json_text(meshopt, "mode"), *filter = hit_json_text(meshopt, "filter");
    double items = hit_json_number(meshopt, "count", 0), width = hit_json_number(meshopt, "byteStride", 0);
    int (*decode)(void *, size_t, size_t, const unsigned char *, size_t) = NULL;
    if (strcmp(mode, "ATTRIBUTES") == 0 && width > 0 && width <= MESHOPT_WIDEST_VERTEX && fmod(width, 4) == 0)
        decode = meshopt_decodeVertexBuffer;
    if (strcmp(mode, "TRIANGLES") == 0 && (width == 2 || width == 4) && fmod(items, 3) == 0)
        decode = meshopt_decodeIndexBuffer;
    if (strcmp(mode, "INDICES") == 0 && (width == 2 || width == 4)) decode = meshopt_decodeIndexSequence;
    if (!decode || !(items >= 1)) return hit_fail(error, HIT_INVALID, "its mode, count and byteStride do not agree");

    void (*unfilter)(void *, size_t, size_t) = NULL;
    if (strcmp(filter, "OCTAHEDRAL") == 0 && (width == 4 || width == 8)) unfilter = meshopt_decodeFilterOct;
    if (strcmp(filter, "QUATERNION") == 0 && width == 8) unfilter = meshopt_decodeFilterQuat;
    if (strcmp(filter, "EXPONENTIAL") == 0 && width >= 4) unfilter = meshopt_decodeFilterExp;
    if (!unfilter && *filter && strcmp(filter, "NONE") != 0)
        return hit_fail(error, HIT_INVALID, "the filter \"%s\" is not supported with a byteStride of %g", filter,
                        width);

    hit_bytes packed = {0};
    char *decoded = slice(gltf, meshopt, &packed) ? hit_gltf_take(gltf, items, (size_t)width) : NULL;
    if (!decoded) return false;
    size_t count = (size_t)items, stride = (size_t)width;
    if (decode(decoded, count, stride, (const unsigned char *)packed.bytes, packed.size) != 0)
        return hit_fail(error, HIT_INVALID, "its data is damaged, or too new for meshoptimizer %d.%d",
                        MESHOPTIMIZER_VERSION / 1000, MESHOPTIMIZER_VERSION % 1000 / 10);
    if (unfilter) unfilter(decoded, count, stride);
    *bytes = (hit_bytes){decoded, count * stride};
    return true;
}

bool hit_gltf_view(hit_gltf *gltf, const json_t *index, hit_bytes *bytes) {
    const json_t *view = hit_gltf_find(gltf, "bufferViews", index);
    const json_t *meshopt = hit_gltf_extension(view, "EXT_meshopt_compression");
    if (!meshopt) meshopt = hit_gltf_extension(view, "KHR_meshopt_compression");
    const hit_gltf_buffer *fallback = buffer_of(gltf, view);
    if (!meshopt || (fallback && fallback->loaded.size > 0)) return slice(gltf, view, bytes);
    hit_bytes *decoded = &gltf->views[(size_t)json_number_value(index)];
    if (!decoded->bytes && !decode_meshopt(gltf, meshopt, decoded))
        return hit_fail_within(gltf->builder->error, "meshopt: ");
    *bytes = *decoded;
    return true;
}
