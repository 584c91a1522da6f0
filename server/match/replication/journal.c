#include "match/replication/journal.h"

enum { KEPT_AT_ANY_AGE = 64 << 10 }; // bytes

// It is followed by the plain message, and then the tagged one.
typedef struct entry {
    int64_t serial, tick;
    uint64_t sender, author;
    uint32_t plain_size, tagged_size;
} entry;

// A host's time in the world. The journal counts attachments, to put them in order.
typedef struct host_session {
    uint64_t peer, account;
    int64_t began, ended; // `ended` is the count when it left, or 0
} host_session;

static entry entry_at(const hit_journal *journal, size_t at) {
    entry head;
    memcpy(&head, journal->entries.bytes + at, sizeof head);
    return head;
}

static size_t size_of(entry head) { return sizeof head + head.plain_size + head.tagged_size; }

static void drop_oldest(hit_journal *journal, int64_t stale_before, size_t room) {
    while (journal->start < journal->entries.size) {
        entry oldest = entry_at(journal, journal->start);
        size_t size = journal->entries.size - journal->start + room;
        if (size <= (oldest.tick < stale_before ? KEPT_AT_ANY_AGE : HIT_MAX_JOURNAL)) break;
        journal->dropped = oldest.serial;
        journal->start += size_of(oldest);
    }
    if (journal->start <= journal->entries.size / 4) return;
    hit_buffer_consume(&journal->entries, journal->start);
    journal->start = 0;
}

void hit_journal_add(hit_match *match, hit_bytes plain, hit_bytes tagged, uint64_t author) {
    hit_journal *journal = &match->journal;
    entry head = {journal->serial, match->tick,          match->cause.sender,
                  author,          (uint32_t)plain.size, (uint32_t)tagged.size};
    drop_oldest(journal, match->tick - hit_match_ticks(match, HIT_JOURNAL_SECONDS), size_of(head));
    if (plain.size == 0 || !hit_buffer_reserve(&journal->entries, size_of(head))) {
        hit_buffer_clear(&journal->entries);
        journal->start = 0;
        journal->dropped = journal->serial;
        match->out_of_memory = true;
        return;
    }
    hit_buffer_append(&journal->entries, &head, sizeof head);
    hit_buffer_append(&journal->entries, plain.bytes, plain.size);
    hit_buffer_append(&journal->entries, tagged.bytes, tagged.size);
}

bool hit_journal_check(const hit_match *match, int64_t since, hit_error *error) {
    const hit_journal *journal = &match->journal;
    if (since > journal->serial)
        return hit_fail(error, HIT_CONFLICT, "since: this world's latest serial is %lld", (long long)journal->serial);
    return since >= journal->dropped ||
           hit_fail(error, HIT_CONFLICT, "since: events up to %lld are no longer kept", (long long)journal->dropped);
}

void hit_journal_replay(hit_member *member, int64_t since) {
    const hit_journal *journal = &member->match->journal;
    member->has_resumed = true;
    for (size_t at = journal->start; member->peer->hears_events && at < journal->entries.size;) {
        entry head = entry_at(journal, at);
        const char *plain = journal->entries.bytes + at + sizeof head;
        at += size_of(head);
        if (head.serial <= since || hit_journal_is_own(member, head.author)) continue;
        bool is_tagged = head.tagged_size > 0 && hit_journal_is_own(member, head.sender);
        member->match->sink->event(member->peer, is_tagged ? (hit_bytes){plain + head.plain_size, head.tagged_size}
                                                           : (hit_bytes){plain, head.plain_size});
    }
}

// That peer's latest, or NULL.
static host_session *session_of(const hit_journal *journal, uint64_t peer) {
    host_session *sessions = HIT_ITEMS(host_session, journal->sessions);
    for (size_t i = HIT_COUNT(host_session, journal->sessions); i-- > 0;)
        if (sessions[i].peer == peer) return &sessions[i];
    return NULL;
}

static void forget_earliest_departure(hit_buffer *sessions) {
    host_session *first = HIT_ITEMS(host_session, *sessions), *end = first + HIT_COUNT(host_session, *sessions);
    while (first < end && !first->ended) first++;
    if (first == end) return;
    memmove(first, first + 1, (size_t)(end - first - 1) * sizeof *first);
    sessions->size -= sizeof *first;
}

bool hit_journal_enrol(hit_member *member, uint64_t account) {
    hit_journal *journal = &member->match->journal;
    if (HIT_COUNT(host_session, journal->sessions) >= HIT_REMEMBERED_HOSTS)
        forget_earliest_departure(&journal->sessions);
    if (!hit_buffer_reserve(&journal->sessions, sizeof(host_session))) return false;
    hit_buffer_append(&journal->sessions, &(host_session){member->peer->serial, account, ++journal->attachments},
                      sizeof(host_session));
    return true;
}

void hit_journal_sign_off(const hit_member *member) {
    host_session *own = session_of(&member->match->journal, member->peer->serial);
    if (own) own->ended = member->match->journal.attachments;
}

bool hit_journal_knows(const hit_match *match, uint64_t peer) { return peer && session_of(&match->journal, peer); }

bool hit_journal_is_own(const hit_member *member, uint64_t peer) {
    if (peer == member->peer->serial) return true;
    if (!peer || member->peer->role != HIT_HOST) return false;
    const hit_journal *journal = &member->match->journal;
    const host_session *former = session_of(journal, peer),
                       *own = former ? session_of(journal, member->peer->serial) : NULL;
    if (!own || former->account != own->account || former->began > own->began) return false;
    // A host may be back before the server has noticed that its last connection is dead.
    if (member->has_resumed) return former->ended || own->account;
    return former->ended && former->ended < own->began;
}

void hit_journal_free(hit_journal *journal) {
    hit_buffer_free(&journal->entries);
    hit_buffer_free(&journal->sessions);
}
