// OrreryCore: the calls of orrery_core.h, on a session of its own.
#include "clients/godot/extension/binding.h"

#include "clients/core/mesh/orrery_mesh.h"
#include "clients/core/orrery_core.h"

#include <string.h>

#define EYE_NUMBERS 9
#define I(i) a[i].integer
#define F(i) a[i].number
#define TEXT(i) a[i].data
#define ITEMS(i) a[i].data, a[i].count

static value output(const orr_session *session, uint32_t size)
{
    return array_of(orr_session_output(session), size);
}

static value picture(orr_session *session, double now)
{
    uint32_t rows = orr_session_draw(session, now);
    return array_of(orr_session_picture(session), rows * orr_core_columns());
}

static value moved_origin(const value *a)
{
    static double origin[3]; // only until the caller has copied it
    if (a[0].count != 3)
        return array_of(NULL, 0);
    memcpy(origin, a[0].data, sizeof origin);
    orr_origin_follow(origin, F(1), F(2), F(3));
    return array_of(origin, 3);
}

// clang-format off
#define CORE(X) \
    X(error, "String error()", r.data = orr_session_error(*self)) \
    X(get, "float get_value(int key)", r.number = orr_session_get(*self, I(0))) \
    X(set, "int set_value(int key, float value)", r.integer = orr_session_set(*self, I(0), F(1))) \
    X(closed, "int closed(float now, String code)", r.integer = orr_session_closed(*self, F(0), TEXT(1))) \
    \
    X(begin_welcome, "void begin_welcome()", orr_session_begin_welcome(*self)) \
    X(welcome_value, "void welcome_value(String key, float value)", \
      orr_session_welcome_value(*self, TEXT(0), F(1))) \
    X(add_layout, "void add_layout(String kind, String mode)", orr_session_add_layout(*self, TEXT(0), TEXT(1))) \
    X(add_layout_field, "void add_layout_field(String path, float scale, int count)", \
      orr_session_add_layout_field(*self, TEXT(0), F(1), I(2))) \
    X(add_rule_field, "void add_rule_field(String kinds, String audience, int count, float initial)", \
      orr_session_add_rule_field(*self, TEXT(0), TEXT(1), I(2), F(3))) \
    X(end_welcome, "int end_welcome(float now, float round_trip)", \
      r.integer = orr_session_end_welcome(*self, F(0), F(1))) \
    \
    X(take_message, "int take_message(float now, bytes line)", \
      r.integer = orr_session_take_message(*self, F(0), ITEMS(1))) \
    X(take_image, "int take_image(String level, int size, int offset, bytes data)", \
      r.integer = orr_session_take_image(*self, TEXT(0), I(1), I(2), ITEMS(3))) \
    X(level_digest, "String level_digest()", r.data = orr_session_level_digest(*self)) \
    X(take_scenery, "int take_scenery(float now, float tick, String level, bytes data)", \
      r.integer = orr_session_take_scenery(*self, F(0), F(1), TEXT(2), ITEMS(3))) \
    X(take_pong, "void take_pong(float now, float id)", orr_session_take_pong(*self, F(0), F(1))) \
    \
    X(begin_delta, "void begin_delta(float tick, bool reset)", orr_session_begin_delta(*self, F(0), I(1))) \
    X(delta_remove, "void delta_remove(int id)", orr_session_delta_remove(*self, I(0))) \
    X(delta_update, "void delta_update(floats entry)", orr_session_delta_update(*self, ITEMS(0))) \
    X(delta_add, "void delta_add(floats entry)", orr_session_delta_add(*self, ITEMS(0))) \
    X(delta_unset, "void delta_unset(int id)", orr_session_delta_unset(*self, I(0))) \
    X(delta_set, "void delta_set(int id, int field, floats values)", \
      orr_session_delta_set(*self, I(0), I(1), ITEMS(2))) \
    X(delta_pace, "void delta_pace(String key, float value)", orr_session_delta_pace(*self, TEXT(0), F(1))) \
    X(end_delta, "int end_delta(float now, bytes exact)", r.integer = orr_session_end_delta(*self, F(0), ITEMS(1))) \
    \
    X(take_offer, "void take_offer(float now)", orr_session_take_offer(*self, F(0))) \
    X(advice, "int advice(float now)", r.integer = orr_session_advice(*self, F(0))) \
    X(open_datagrams, "void open_datagrams(float now, String ticket)", \
      orr_session_open_datagrams(*self, F(0), TEXT(1))) \
    X(close_datagrams, "void close_datagrams()", orr_session_close_datagrams(*self)) \
    X(take_datagram, "int take_datagram(float now, bytes data)", \
      r.integer = orr_session_take_datagram(*self, F(0), ITEMS(1))) \
    \
    X(take_event, "int take_event(float now, float seq, float tick, String kind, int entity)", \
      r.integer = orr_session_take_event(*self, F(0), F(1), F(2), TEXT(3), I(4))) \
    X(next_event, "int next_event()", r.integer = orr_session_next_event(*self)) \
    X(take_height, "void take_height(int entity, float height)", orr_session_take_height(*self, I(0), F(1))) \
    \
    X(control, "void control(int control, float value)", orr_session_control(*self, I(0), F(1))) \
    X(turn, "void turn(float right, float up)", orr_session_turn(*self, F(0), F(1))) \
    X(next_message, "bytes next_message()", r = output(*self, orr_session_next_message(*self))) \
    X(next_datagram, "bytes next_datagram(float now)", r = output(*self, orr_session_next_datagram(*self, F(0)))) \
    \
    X(columns, "int columns()", r.integer = orr_core_columns()) \
    X(column, "int column(String name)", r.integer = orr_core_column(TEXT(0))) \
    X(draw, "floats draw(float now)", r = picture(*self, F(0))) \
    X(eye, "floats eye()", r = array_of(orr_session_eye(*self), EYE_NUMBERS)) \
    X(field, "floats field(int entity, int field)", \
      r = array_of(orr_session_field(*self, I(0), I(1)), orr_session_field_count(*self, I(1)))) \
    X(changes, "ints changes()", r = array_of(orr_session_changes(*self), 2 * orr_session_change_count(*self))) \
    X(follow_origin, "floats follow_origin(floats origin, float x, float y, float z)", r = moved_origin(a))
// clang-format on

CORE(DEFINE_METHOD)

static void *create(void)
{
    return orr_session_create();
}

static void destroy(void *session)
{
    orr_session_destroy(session);
}

const class_table core_class = {"OrreryCore", create, destroy, (const method[]){CORE(LIST_METHOD){0}}};
