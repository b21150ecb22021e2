using System;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace Orrery
{
    /// <summary>
    /// orrery_core.h. Every argument is blittable and nothing calls back, as ahead-of-time compilers need.
    /// </summary>
    internal static unsafe class Core
    {
        public const string Library = "orrery-core";

        public enum Key
        {
            Predict = 0, Follow = 2, MinPitch = 5, MaxPitch = 6, RoundTrip = 7,
            Prediction = 32, PictureTick = 36, Snapshots = 38, Corrections = 39,
            LateFrames = 41, Since = 43, RetryDelay = 45, OnDatagrams = 50, RepeatedTicks = 52,
        }

        public enum Control
        {
            Right, Forward, Brake, Jump, Interact, Handbrake, Aim, FirstButton = 16, FirstAxis = 32, Count = 40,
        }

        public enum Closed { Stop, Retry, JoinAnew, NewToken }

        public enum Due { Nothing, Change, News }

        public enum Advice { None, Open, Reconnect }

        [DllImport(Library)] public static extern Session orr_session_create();
        [DllImport(Library)] public static extern void orr_session_destroy(IntPtr session);
        [DllImport(Library)] public static extern IntPtr orr_session_error(Session session);
        [DllImport(Library)] public static extern double orr_session_get(Session session, Key key);
        [DllImport(Library)] public static extern int orr_session_set(Session session, Key key, double value);
        [DllImport(Library)] public static extern Closed orr_session_closed(Session session, double now, byte[] code);

        [DllImport(Library)] public static extern void orr_session_begin_welcome(Session session);
        [DllImport(Library)]
        public static extern void orr_session_welcome_value(Session session, byte[] key, double value);
        [DllImport(Library)]
        public static extern void orr_session_add_layout(Session session, byte[] kind, byte[] mode);
        [DllImport(Library)]
        public static extern void orr_session_add_layout_field(Session session, byte[] path, double scale, int count);
        [DllImport(Library)]
        public static extern void orr_session_add_rule_field(Session session, byte[] kinds, byte[] audience, int count,
            double initial);
        [DllImport(Library)]
        public static extern int orr_session_end_welcome(Session session, double now, double roundTrip);

        [DllImport(Library)]
        public static extern int orr_session_take_image(Session session, byte[] level, uint size, uint offset,
            byte[] bytes, int count);
        [DllImport(Library)] public static extern IntPtr orr_session_level_digest(Session session);
        [DllImport(Library)]
        public static extern int orr_session_take_scenery(Session session, double now, double tick, byte[] level,
            byte[] bytes, int size);
        [DllImport(Library)] public static extern void orr_session_take_pong(Session session, double now, double id);
        [DllImport(Library)]
        public static extern int orr_session_take_message(Session session, double now, byte* text, int size);

        [DllImport(Library)] public static extern void orr_session_begin_delta(Session session, double tick, int reset);
        [DllImport(Library)] public static extern void orr_session_delta_remove(Session session, uint id);
        [DllImport(Library)]
        public static extern void orr_session_delta_update(Session session, double[] entry, int count);
        [DllImport(Library)]
        public static extern void orr_session_delta_add(Session session, double[] entry, int count);
        [DllImport(Library)] public static extern void orr_session_delta_unset(Session session, uint id);
        [DllImport(Library)]
        public static extern void orr_session_delta_set(Session session, uint id, int field, double[] values,
            int count);
        [DllImport(Library)]
        public static extern void orr_session_delta_pace(Session session, byte[] key, double value);
        [DllImport(Library)]
        public static extern int orr_session_end_delta(Session session, double now, byte[]? exact, int size);

        [DllImport(Library)] public static extern void orr_session_take_offer(Session session, double now);
        [DllImport(Library)] public static extern Advice orr_session_advice(Session session, double now);
        [DllImport(Library)]
        public static extern void orr_session_open_datagrams(Session session, double now, byte[] ticket);
        [DllImport(Library)] public static extern void orr_session_close_datagrams(Session session);
        [DllImport(Library)]
        public static extern int orr_session_take_datagram(Session session, double now, byte[] bytes, int size);

        [DllImport(Library)]
        public static extern int orr_session_take_event(Session session, double now, double seq, double tick,
            byte[] kind, uint entity);
        [DllImport(Library)] public static extern Due orr_session_next_event(Session session);
        [DllImport(Library)]
        public static extern void orr_session_take_height(Session session, uint entity, double height);

        [DllImport(Library)] public static extern void orr_session_control(Session session, int control, double value);
        [DllImport(Library)] public static extern void orr_session_turn(Session session, double right, double up);
        [DllImport(Library)] public static extern double orr_session_due(Session session, double now);
        [DllImport(Library)] public static extern void orr_session_step(Session session);
        [DllImport(Library)] public static extern int orr_session_next_message(Session session);
        [DllImport(Library)] public static extern int orr_session_next_datagram(Session session, double now);
        [DllImport(Library)] public static extern IntPtr orr_session_output(Session session);

        [DllImport(Library)] public static extern int orr_core_columns();
        [DllImport(Library)] public static extern int orr_core_column(byte[] name);
        [DllImport(Library)] public static extern int orr_session_draw(Session session, double now);
        [DllImport(Library)] public static extern double* orr_session_picture(Session session);
        [DllImport(Library)] public static extern double* orr_session_eye(Session session);
        [DllImport(Library)] public static extern double* orr_session_field(Session session, uint entity, int field);
        [DllImport(Library)] public static extern int orr_session_change_count(Session session);
        [DllImport(Library)] public static extern uint* orr_session_changes(Session session);

        public sealed class Session : SafeHandleZeroOrMinusOneIsInvalid
        {
            public Session() : base(true) { }

            protected override bool ReleaseHandle()
            {
                orr_session_destroy(handle);
                return true;
            }
        }
    }
}
