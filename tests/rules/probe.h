#pragma once

typedef enum probe_action {
    REMEMBER,
    DIVIDE,
    SPIN,
    RECURSE,
    SET_AMMO,
    SET_ALARM,
    SPAWN_CRATE,
    SHOOT,
    DRAW,
    TUNE_LATE,
    READ_TEXT,
    CHATTER,
    ECHO,
    FACE,
    MIX_HANDLES,
} probe_action;
