#include "http/exchange.h"

#include "base/cancellation.h"
#include "base/compress.h"
#include "base/number.h"
#include "base/standby.h"
#include "base/timestamp.h"
#include "http/access.h"
#include "http/origin.h"
#include "http/request_log.h"
#include "http/router.h"
#include "http/stream.h"
#include "http/telemetry.h"
#include "service/ingest/packing.h"

#include <strings.h>

enum {
    SMALLEST_GZIP = 1400,   /* a smaller reply fits in one packet anyway */
    STATUS_ABANDONED = 499, /* nginx's, for a client that left before its answer */
    ADMISSION_SECONDS = 1,  /* how long a token counts as checked */
};

/* The thread of a request with so large a body gives way to the others. */
enum { LARGE_BODY = 8 * 1024 * 1024, LARGE_BODY_NICENESS = 10 };

/* A client that does not wait for "100 Continue" sees only a broken pipe if we answer while it is
 * still sending, so a refused body is read and dropped, up to this multiple of the largest. */
enum { DISCARD_FACTOR = 4 };
#define SMALLEST_DISCARD_CAP ((uint64_t)1 << 30)

struct exchange *exchange_begin(const struct service *service, const char *target)
{
    struct arena *arena = arena_new();
    struct exchange *exchange = ARENA_NEW(arena, struct exchange);

    arena_set_budget(arena, service->limits.request_memory);
    arena_join_pool(arena, service->memory);
    exchange->request =
        (struct request){.arena = arena, .service = service, .body = spool_new(arena)};
    exchange->reply = reply_in(arena);
    exchange->target = arena_copy(arena, target ? target : "");
    exchange->started = monotonic_seconds();
    return exchange;
}

/* libmicrohttpd accepts bodies whose end two parties could see in different places. */
static bool check_framing(const struct request *request, struct error *err)
{
    size_t count = 0;

    for (size_t i = 0; i < request->headers.count; i++) {
        const struct pair *header = &request->headers.items[i];
        const bool is_encoding = strcasecmp(header->name, "Transfer-Encoding") == 0;
        if (strpbrk(header->name, " \t"))
            return error_set(err, ERROR_MALFORMED, 0, "a header has a blank before its colon");
        if (is_encoding && strcasecmp(header->value, "chunked") != 0)
            return error_set(err, ERROR_MALFORMED, 0, "the only Transfer-Encoding is \"chunked\"");
        count += is_encoding || strcasecmp(header->name, "Content-Length") == 0;
    }
    return count <= 1 ||
           error_set(err, ERROR_MALFORMED, 0, "the request gives the length of its body twice");
}

static bool check_size(const struct request *request, uint64_t size, struct error *err)
{
    const size_t limit = request->service->limits.body;

    return size <= limit ||
           error_set(err, ERROR_TOO_LARGE, 0,
                     "the body is larger than %zu bytes (the limit max-body); compress it, or "
                     "send it in parts",
                     limit);
}

static uint64_t discard_cap(const struct request *request)
{
    const uint64_t cap = (uint64_t)request->service->limits.body * DISCARD_FACTOR;

    return cap > SMALLEST_DISCARD_CAP ? cap : SMALLEST_DISCARD_CAP;
}

static void give_way(struct request *request)
{
    if (!request->standby)
        request->standby = standby_start(request->arena, LARGE_BODY_NICENESS);
}

bool exchange_take_headers(struct exchange *exchange, const char *method)
{
    struct request *request = &exchange->request;
    struct error *err = &exchange->refusal;
    uint64_t length = 0;

    exchange->method = arena_copy(request->arena, method);
    exchange->admitted = monotonic_seconds();
    request->method = strcmp(method, "HEAD") == 0 ? "GET" : exchange->method;
    request->id = request_log_id(request);
    slice_to_u64(slice_of(request_header(request, "Content-Length")), &length);

    const bool is_readable = request_read_target(request, exchange->target, err);
    if (!check_framing(request, err))
        return false;
    if (is_readable && router_admit(request, err) && check_size(request, length, err)) {
        err->code = ERROR_NONE;
        spool_expect(request->body, length);
        if (length > LARGE_BODY)
            give_way(request);
        return true;
    }
    return !request_header(request, "Expect") && length <= discard_cap(request);
}

static void note_large_body(struct exchange *exchange)
{
    struct request *request = &exchange->request;

    give_way(request); /* a chunked body stated no length */
    if (exchange->refusal.code == ERROR_NONE && request->route->flags & ROUTE_STORES_BODY &&
        !request_has_type(request, "multipart/form-data"))
        exchange->packing = early_packing_start(request->arena, request->body);
}

static void stop_packing(struct exchange *exchange)
{
    if (exchange->packing)
        exchange->request.packed_body = early_packing_stop(exchange->packing);
    exchange->packing = NULL;
}

bool exchange_take_body(struct exchange *exchange, struct slice piece)
{
    struct request *request = &exchange->request;

    if (exchange->received <= LARGE_BODY && exchange->received + piece.length > LARGE_BODY)
        note_large_body(exchange);
    exchange->received += piece.length;
    if (exchange->refusal.code == ERROR_NONE &&
        check_size(request, exchange->received, &exchange->refusal))
        spool_append(request->body, piece, &exchange->refusal);
    if (exchange->refusal.code != ERROR_NONE)
        stop_packing(exchange);
    else if (exchange->packing)
        early_packing_advance(exchange->packing);
    return exchange->received <= discard_cap(request);
}

static bool accepts_gzip(const struct request *request)
{
    struct slice codings = slice_of(request_header(request, "Accept-Encoding"));

    for (struct slice coding; slice_next(&codings, ',', &coding);) {
        struct slice weight = {0};
        double quality = 1;
        if (slice_cut(coding, ';', &coding, &weight) && slice_cut(weight, '=', NULL, &weight))
            slice_to_double(slice_trim(weight), &quality);
        if (slice_is_ignoring_case(slice_trim(coding), "gzip"))
            return quality > 0;
    }
    return false;
}

static void compress_if_wanted(const struct request *request, struct reply *reply)
{
    if (reply->file || reply->stream || (!reply->is_gzipped && reply->body.length < SMALLEST_GZIP))
        return;
    reply_header(reply, "Vary", "Accept-Encoding");

    const bool wants_gzip = accepts_gzip(request);
    if (wants_gzip != reply->is_gzipped) {
        struct buffer recoded = buffer_in(request->arena);
        (wants_gzip ? compress_gzip : decompress_own_gzip)(&recoded, buffer_slice(&reply->body));
        reply->body = recoded;
    }
    if (wants_gzip)
        reply_header(reply, "Content-Encoding", "gzip");
}

/* HTTP/1.0 has no chunks, so only a length tells its clients a whole body from one cut short. */
static bool prepare_stream(const struct request *request, struct reply *reply, struct error *err)
{
    reply_header(reply, "Vary", "Accept-Encoding");
    if (accepts_gzip(request)) {
        reply_header(reply, "Content-Encoding", "gzip");
        stream_use_gzip(reply->stream);
    }
    if (!request->is_http_1_0)
        return true;
    reply->file = stream_to_spool(reply->stream, err);
    reply->stream = NULL;
    return reply->file != NULL;
}

static void report(struct exchange *exchange)
{
    const double seconds = monotonic_seconds() - exchange->started;

    request_log(exchange, seconds);
    telemetry_count(exchange->request.service->telemetry, &exchange->request,
                    exchange->reply.status, seconds);
}

/* A token may have been revoked while a slow body was on its way. */
static bool is_still_admitted(struct exchange *exchange)
{
    return monotonic_seconds() - exchange->admitted < ADMISSION_SECONDS ||
           access_check(&exchange->request, &exchange->refusal);
}

void exchange_answer(struct exchange *exchange)
{
    struct request *request = &exchange->request;
    struct reply *reply = &exchange->reply;

    stop_packing(exchange);
    if (exchange->refusal.code == ERROR_NONE && is_still_admitted(exchange) &&
        router_handle(request, reply, &exchange->refusal) &&
        cancellation_check(&exchange->refusal) &&
        (!reply->stream || prepare_stream(request, reply, &exchange->refusal)))
        exchange->refusal.code = ERROR_NONE; /* a handler may have met and handled an error */
    else
        router_refuse(request, reply, &exchange->refusal);
    if (exchange->refusal.code != ERROR_NONE && cancellation_is_requested())
        reply->status = STATUS_ABANDONED;
    compress_if_wanted(request, reply);
    if (reply->content_type)
        reply_header(reply, "Content-Type", reply->content_type);
    reply_header(reply, "X-Content-Type-Options", "nosniff");
    reply_header(reply, "X-Request-Id", request->id);
    origin_share_reply(request, reply);
    exchange->is_answered = true;
    if (!reply->stream)
        report(exchange);
}

void exchange_end(struct exchange *exchange)
{
    if (exchange->reply.stream) {
        if (exchange->refusal.code != ERROR_NONE)
            exchange->reply.status = error_status(exchange->refusal.code);
        report(exchange);
    } else if (exchange->method && !exchange->is_answered) {
        exchange->reply.status = STATUS_ABANDONED;
        report(exchange);
    }
    arena_free(exchange->request.arena);
}
