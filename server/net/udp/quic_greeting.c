// A QUIC client's first packets: the Retry that checks its address, and then its connection.
#include "server/net/udp/internal.h"
#include "server/net/udp/quic.h"

const bool datagram_has_webtransport = HAS_QUIC;

#if HAS_QUIC
#include "server/net/udp/webtransport.h"

#include <gnutls/crypto.h>

// QUIC takes a radio's random losses for congestion, and would drop snapshots for them. Up to this much in
// flight, backing off is left to the room, as it is with DTLS.
#define LEAST_WINDOW_BYTES 32768

static ngtcp2_conn *find_connection(ngtcp2_crypto_conn_ref *reference)
{
    return ((quic_session *)reference->user_data)->connection;
}

static bool open_tls(quic_session *self)
{
    const keyring *keys = self->base.hub->port->def.keys;
    tls_session *tls = &self->base.tls;
    if (!tls_session_open(tls, keys, TLS_IN_QUIC, keys->own))
        return false;
    self->reference = (ngtcp2_crypto_conn_ref){find_connection, self};
    gnutls_session_set_ptr(tls->handle, &self->reference);
    ngtcp2_conn_set_tls_native_handle(self->connection, tls->handle);
    gnutls_datum_t h3 = {(unsigned char *)"h3", 2};
    return ngtcp2_crypto_gnutls_configure_server_session(tls->handle) == 0 &&
           gnutls_alpn_set_protocols(tls->handle, &h3, 1, GNUTLS_ALPN_MANDATORY) == 0;
}

static ngtcp2_transport_params make_parameters(const ngtcp2_pkt_hd *header, const ngtcp2_cid *original_id)
{
    ngtcp2_transport_params parameters;
    ngtcp2_transport_params_default(&parameters);
    parameters.original_dcid = *original_id;
    MARK_ORIGINAL_ID(parameters);
    parameters.retry_scid = header->dcid;
    parameters.retry_scid_present = 1;
    // These are never raised, so they bound what a client can make the server hold.
    parameters.initial_max_streams_bidi = 1;
    parameters.initial_max_streams_uni = HTTP3_MAX_UNI_STREAMS;
    parameters.initial_max_stream_data_bidi_remote = HTTP3_MAX_STREAM_BYTES;
    parameters.initial_max_stream_data_uni = HTTP3_MAX_STREAM_BYTES;
    parameters.initial_max_data = UINT64_C(2) * HTTP3_MAX_STREAM_BYTES;
    parameters.max_datagram_frame_size = UDP_MAX_RECEIVED_BYTES;
    parameters.max_udp_payload_size = UDP_MAX_RECEIVED_BYTES;
    parameters.max_idle_timeout = DATAGRAM_IDLE_SECONDS * SECONDS;
    parameters.max_ack_delay = QUIC_ACK_WAIT_NS + 2 * MILLISECONDS * DATAGRAM_TURN_MS;
    parameters.active_connection_id_limit = 4;
    return parameters;
}

static bool open_connection(quic_session *self, const packet *first, const ngtcp2_pkt_hd *header,
                            const ngtcp2_cid *original_id)
{
    ngtcp2_settings settings;
    ngtcp2_settings_default(&settings);
    settings.initial_ts = uv_hrtime();
    TOKEN_OF(settings) = TOKEN_OF(*header);
    TOKEN_SIZE_OF(settings) = TOKEN_SIZE_OF(*header);
    // The window never falls below twice this. It is the buffer that bounds a packet.
    settings.max_tx_udp_payload_size = LEAST_WINDOW_BYTES / 2;
    settings.no_tx_udp_payload_size_shaping = 1;
    settings.no_pmtud = 1;
    ngtcp2_transport_params parameters = make_parameters(header, original_id);
    ngtcp2_path path = quic_path(&first->path);
    // The id that the Retry gave stays in use, so the packets that are on their way find this session.
    return ngtcp2_conn_server_new(&self->connection, &header->scid, &header->dcid, &path, header->version,
                                  &webtransport_callbacks, &settings, &parameters, NULL, self) == 0 &&
           open_tls(self) &&
           session_add_route(&self->base, route_key_of(ROUTE_QUIC, header->dcid.data, header->dcid.datalen));
}

// Each answer to a stranger is a small part of the 1,200 bytes that it had to send.
static void answer(datagram_hub *door, const packet *first, ngtcp2_ssize size)
{
    hub_reserve(door)->path = first->path;
    if (size > 0)
        hub_commit(door, (size_t)size);
}

static void send_retry(datagram_hub *door, const packet *first, const ngtcp2_pkt_hd *header)
{
    const address *remote = &first->path.remote;
    uint8_t token[NGTCP2_CRYPTO_MAX_RETRY_TOKENLEN];
    ngtcp2_cid id = {.datalen = QUIC_ID_BYTES};
    if (gnutls_rnd(GNUTLS_RND_RANDOM, id.data, id.datalen) < 0)
        return;
    ngtcp2_ssize token_size = ngtcp2_crypto_generate_retry_token(
        token, door->port->retry_secret, sizeof door->port->retry_secret, header->version, &remote->any,
        address_size(remote), &id, &header->dcid, door->now_ns);
    if (token_size < 0)
        return;
    counter_add(COUNTER_ADDRESS_CHECKS, 1);
    answer(door, first,
           ngtcp2_crypto_write_retry(hub_reserve(door)->bytes, UDP_MAX_SENT_BYTES, header->version,
                                     &header->scid, &id, &header->dcid, token, (size_t)token_size));
}

static bool check_token(datagram_hub *door, const packet *first, const ngtcp2_pkt_hd *header,
                        ngtcp2_cid *original_id)
{
    const address *remote = &first->path.remote;
    return ngtcp2_crypto_verify_retry_token(
               original_id, TOKEN_OF(*header), TOKEN_SIZE_OF(*header), door->port->retry_secret,
               sizeof door->port->retry_secret, header->version, &remote->any, address_size(remote),
               &header->dcid, DATAGRAM_HANDSHAKE_SECONDS * SECONDS, door->now_ns) == 0;
}

static void greet_initial(datagram_hub *door, const packet *first, const ngtcp2_pkt_hd *header)
{
    ngtcp2_cid original_id;
    if (TOKEN_SIZE_OF(*header) == 0 || TOKEN_OF(*header)[0] != NGTCP2_CRYPTO_TOKEN_MAGIC_RETRY) {
        send_retry(door, first, header);
        return;
    }
    if (!check_token(door, first, header, &original_id)) {
        count_drop(DROP_FORGED);
        return;
    }
    session *opened = session_open(door, &webtransport_protocol, sizeof(quic_session), first);
    if (opened && open_connection((quic_session *)opened, first, header, &original_id))
        opened->protocol->receive(opened, first);
    else if (opened)
        session_end(opened, "no_memory");
}

void webtransport_greet(datagram_hub *door, const packet *first)
{
    static const uint32_t version = NGTCP2_PROTO_VER_V1;
    ngtcp2_version_cid ids = {0};
    ngtcp2_pkt_hd header;
    int status = ngtcp2_pkt_decode_version_cid(&ids, first->bytes, first->size, QUIC_ID_BYTES);
    bool may_answer = first->size >= QUIC_MIN_INITIAL_BYTES && ids.version != 0 &&
                      (status == 0 || status == NGTCP2_ERR_VERSION_NEGOTIATION);
    if (may_answer && ids.version != version)
        answer(door, first,
               ngtcp2_pkt_write_version_negotiation(hub_reserve(door)->bytes, UDP_MAX_SENT_BYTES, 0, ids.scid,
                                                    ids.scidlen, ids.dcid, ids.dcidlen, &version, 1));
    else if (may_answer && ngtcp2_accept(&header, first->bytes, first->size) == 0)
        greet_initial(door, first, &header);
    else
        count_drop(DROP_UNKNOWN);
}
#else
void webtransport_greet(datagram_hub *door, const packet *first)
{
    (void)door;
    (void)first;
    count_drop(DROP_UNKNOWN);
}
#endif
