#include "levels/tiled/document.h"

#include "base/text_file.h"
#include "protocol/json.h"

#include <libxml/parser.h>
#include <stdlib.h>

#define SPACES " \t\n"

static const json_t *property_of(const json_t *owner, const char *name) {
    const json_t *properties = json_object_get(owner, "properties");
    const json_t *value = json_object_get(properties, name); // as before Tiled 1.2
    for (size_t i = 0; i < json_array_size(properties); i++) {
        const json_t *property = json_array_get(properties, i);
        if (strcmp(hit_json_text(property, "name"), name) == 0) value = json_object_get(property, "value");
    }
    return value;
}

bool hit_tiled_surface(hit_builder *builder, const json_t *owner, hit_surface *surface) {
    const json_t *layers = property_of(owner, "layers"), *material = property_of(owner, "material");
    if (json_is_string(material))
        surface->material = json_string_value(material);
    else if (material)
        hit_builder_read_material(builder, NULL, &surface->material);
    if (json_is_string(layers))
        return hit_layers_from_text(json_string_value(layers), &surface->layers, builder->error);
    double number = json_is_number(layers) ? json_number_value(layers) : NAN;
    return !layers || hit_layers_from_number(number, &surface->layers, builder->error);
}

static bool is_among(const xmlChar *name, const char *const *names) {
    while (*names && strcmp((const char *)name, *names) != 0) names++;
    return *names != NULL;
}
#define IS(name, ...) is_among(name, (const char *const[]){__VA_ARGS__, NULL})

// These two take over `value`, which may be NULL for want of memory.
static bool set(json_t *owner, const char *key, json_t *value, hit_error *error) {
    return json_object_set_new(owner, key, value) == 0 || hit_fail_no_memory(error);
}

static bool push(json_t *owner, const char *key, json_t *value, hit_error *error) {
    if (!json_is_array(json_object_get(owner, key))) json_object_set_new(owner, key, json_array());
    return json_array_append_new(json_object_get(owner, key), value) == 0 || hit_fail_no_memory(error);
}

static const char *text_of(const xmlAttr *attribute) {
    const xmlNode *content = attribute ? attribute->children : NULL;
    return content && content->content ? (const char *)content->content : "";
}

static bool copy_attributes(const xmlNode *element, json_t *into, hit_error *error) {
    // Even one that is called "304".
    bool is_material =
        IS(element->name, "property") && strcmp(text_of(xmlHasProp(element, BAD_CAST "name")), "material") == 0;
    for (const xmlAttr *attribute = element->properties; attribute; attribute = attribute->next) {
        const char *text = text_of(attribute);
        char *end;
        double number = strtod(text, &end);
        bool numeric = !is_material && end > text && end[strspn(end, SPACES)] == '\0' && isfinite(number) &&
                       !IS(attribute->name, "name", "type", "class", "source", "template", "points");
        if (!set(into, (const char *)attribute->name, numeric ? json_real(number) : json_string(text), error))
            return false;
    }
    return true;
}

static bool copy_points(const xmlNode *element, const char *text, json_t *into, hit_error *error) {
    const char *key = (const char *)element->name;
    if (!set(into, key, json_array(), error)) return false;
    for (text += strspn(text, SPACES); *text;) {
        char *comma, *end = NULL;
        double x = strtod(text, &comma), y = comma > text && *comma == ',' ? strtod(comma + 1, &end) : NAN;
        if (!end || end == comma + 1 || !isfinite(x + y) || !strchr(SPACES, *end))
            return hit_fail(error, HIT_INVALID, "line %ld: points must read \"x,y x,y\"", xmlGetLineNo(element));
        if (!push(into, key, json_pack("{sfsf}", "x", x, "y", y), error)) return false;
        text = end + strspn(end, SPACES);
    }
    return true;
}

static bool copy_text(const xmlNode *element, json_t *into, hit_error *error) {
    xmlChar *text = xmlNodeGetContent(element);
    bool copied = set(into, "data", json_string_nocheck((const char *)text), error);
    xmlFree(text);
    return copied;
}

// Puts a child where Tiled's JSON has it.
static bool adopt(const xmlNode *element, json_t *child, json_t *parent, hit_error *error) {
    const xmlChar *name = element->name, *within = element->parent->name;
    if (IS(name, "layer", "objectgroup", "imagelayer", "group") && IS(within, "map", "group"))
        return set(child, "type", json_string(IS(name, "layer") ? "tilelayer" : (const char *)name), error) &&
               push(parent, "layers", json_incref(child), error);
    double gid = hit_json_number(child, "gid", 0);
    if (IS(name, "tile") && IS(within, "data", "chunk"))
        return push(parent, "data", json_real(isnan(gid) ? -1 : gid), error);
    if (IS(name, "polygon", "polyline")) return copy_points(element, hit_json_text(child, "points"), parent, error);
    if (IS(name, "ellipse", "point", "capsule")) return set(parent, (const char *)name, json_true(), error);
    if (IS(name, "image"))
        return json_object_update_new(parent, json_pack("{sO*sO*}", "imagewidth", json_object_get(child, "width"),
                                                        "imageheight", json_object_get(child, "height"))) == 0 ||
               hit_fail_no_memory(error);
    if (IS(name, "data", "properties")) return json_object_update(parent, child) == 0 || hit_fail_no_memory(error);

    static const char *const lists[][2] = {{"tileset", "tilesets"},
                                           {"object", "objects"},
                                           {"tile", "tiles"},
                                           {"chunk", "chunks"},
                                           {"property", "properties"}};
    for (size_t i = 0; i < sizeof lists / sizeof *lists && !IS(within, "template"); i++)
        if (IS(name, lists[i][0])) return push(parent, lists[i][1], json_incref(child), error);
    return set(parent, (const char *)name, json_incref(child), error);
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is checked
static json_t *convert(xmlNode *element, int depth, hit_error *error) {
    json_t *json = json_object();
    bool done = json ? copy_attributes(element, json, error) : hit_fail_no_memory(error);
    if (depth > HIT_MAX_TILED_DEPTH)
        done = hit_fail(error, HIT_TOO_LARGE, "line %ld: nests past the limit of %d", xmlGetLineNo(element),
                        HIT_MAX_TILED_DEPTH);
    if (done && IS(element->name, "data", "chunk") && !xmlFirstElementChild(element))
        done = copy_text(element, json, error);
    for (xmlNode *inner = xmlFirstElementChild(element); done && inner; inner = xmlNextElementSibling(inner)) {
        json_t *child = convert(inner, depth + 1, error);
        done = child && adopt(inner, child, json, error);
        json_decref(child);
    }
    if (done) return json;
    json_decref(json);
    return NULL;
}

static json_t *parse_xml(const char *text, size_t size, hit_error *error) {
    xmlParserCtxt *parser = xmlNewParserCtxt();
    if (!parser) {
        hit_fail_no_memory(error);
        return NULL;
    }
    // A large layer needs XML_PARSE_HUGE, which lifts the bound on entities too. Tiled declares none.
    parser->sax->entityDecl = NULL;
    int options = XML_PARSE_HUGE | XML_PARSE_NONET | XML_PARSE_IGNORE_ENC | XML_PARSE_BIG_LINES | XML_PARSE_NOERROR |
                  XML_PARSE_NOWARNING;
    xmlDoc *document = xmlCtxtReadMemory(parser, text, (int)size, NULL, "UTF-8", options);
    json_t *json = document ? convert(xmlDocGetRootElement(document), 0, error) : NULL;
    const xmlError *fault = xmlCtxtGetLastError(parser);
    if (!document && fault && fault->code == XML_ERR_NO_MEMORY) {
        hit_fail_no_memory(error);
    } else if (!document) {
        const char *message = fault && fault->message ? fault->message : "no XML";
        hit_fail(error, HIT_INVALID, "line %d: is truncated or damaged: %.*s", fault ? fault->line : 1,
                 (int)strcspn(message, "\n"), message);
    }
    xmlFreeDoc(document);
    xmlFreeParserCtxt(parser);
    return json;
}

json_t *hit_tiled_parse(hit_buffer *file, hit_error *error) {
    if (!hit_text_decode(file, error)) return NULL;
    size_t start = strspn(file->bytes, SPACES);
    if (file->bytes[start] == '{') return hit_json_parse(file->bytes, file->size, error);
    if (file->bytes[start] == '<') return parse_xml(file->bytes + start, file->size - start, error);
    hit_fail(error, HIT_INVALID, "is no Tiled file: it starts with neither < nor {");
    return NULL;
}
