// Adding to a counter that every invocation shares. With SUBGROUPS, it takes one atomic for a subgroup.
#ifndef TALLY_GLSL
#define TALLY_GLSL

#ifdef SUBGROUPS
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#define TOTAL subgroupAdd
#define GREATEST subgroupMax
#define EARLIER subgroupExclusiveAdd
#define LEADERS subgroupBroadcastFirst
#define IS_LEADER subgroupElect()
#else
#define TOTAL(AMOUNT) (AMOUNT)
#define GREATEST(VALUE) (VALUE)
#define EARLIER(AMOUNT) 0
#define LEADERS(VALUE) (VALUE)
#define IS_LEADER true
#endif

// Declares FIRST as the start of this invocation's part of a list. All must name the same counter.
#define RESERVE(FIRST, COUNTER, AMOUNT) \
    uint FIRST = TOTAL(uint(AMOUNT)); \
    if (IS_LEADER) FIRST = atomicAdd(COUNTER, FIRST); \
    FIRST = LEADERS(FIRST) + EARLIER(uint(AMOUNT))

#define TALLY(COUNTER, AMOUNT) { \
    uint total = TOTAL(uint(AMOUNT)); \
    if (IS_LEADER && total != 0) atomicAdd(COUNTER, total); \
}

#define RAISE(COUNTER, VALUE) { \
    uint greatest = GREATEST(VALUE); \
    if (IS_LEADER) atomicMax(COUNTER, greatest); \
}

#endif
