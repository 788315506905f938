/* One step of gradient descent. Included once a SIMD path: V() names its primitives, and its
   vectors hold ECO_WIDTH floats. */

#define ECO_SIX(action) action(0) action(1) action(2) action(3) action(4) action(5)
#define ECO_ROW(j) float *const row##j = step->rows[j] + column;
#define ECO_PARTS (ECO_LANES / ECO_WIDTH)

/* 1 - sigmoid(score). The clamp takes NaN too. */
ECO_TARGET ECO_INLINE V(vec) V(miss)(V(vec) score) {
    V(vec) one = V(splat)(1.0f), y = V(mul)(score, V(splat)(ECO_LOG2_E));
    y = V(max)(V(min)(y, V(splat)(ECO_MAX_LOG2)), V(splat)(-ECO_MAX_LOG2));
    V(vec) f = V(sub)(y, V(round)(y)), squared = V(mul)(f, f);
    V(vec) low = V(fma)(f, V(splat)(ECO_EXP2_1), one);
    V(vec) middle = V(fma)(f, V(splat)(ECO_EXP2_3), V(splat)(ECO_EXP2_2));
    V(vec) high = V(fma)(f, V(splat)(ECO_EXP2_5), V(splat)(ECO_EXP2_4));
    V(vec) series = V(fma)(V(fma)(high, squared, middle), squared, low);
    return V(div)(one, V(fma)(V(two_to_rounded)(y), series, one));
}

/* The signed scores of `count` inputs of one table, 1 or 2, stored where their gradients go. */
ECO_TARGET ECO_INLINE void V(score)(eco_step *step, int first, const int count,
                                    const size_t width) {
    const size_t column = (size_t)step->columns[first];
    ECO_SIX(ECO_ROW)
    V(vec) dots[2][ECO_ROWS], x[2], output, sums[ECO_PARTS];
    for (int i = 0; i < count; i++) {
        x[i] = V(load)(step->inputs[first + i]);
#define ECO_FIRST(j) dots[i][j] = V(mul)(x[i], V(load)(row##j));
        ECO_SIX(ECO_FIRST)
    }
    for (size_t at = ECO_WIDTH; at < width; at += ECO_WIDTH) {
        for (int i = 0; i < count; i++) x[i] = V(load)(step->inputs[first + i] + at);
#define ECO_DOT(j) \
    output = V(load)(row##j + at); \
    for (int i = 0; i < count; i++) dots[i][j] = V(fma)(x[i], output, dots[i][j]);
        ECO_SIX(ECO_DOT)
    }
    for (int i = 0; i < count; i++) {
        V(sums)(dots[i], sums);
        for (size_t at = 0; at < ECO_LANES; at += ECO_WIDTH)
            V(store)(step->gradients + (first + i) * ECO_LANES + at,
                     V(mul)(sums[at / ECO_WIDTH], V(load)(step->signs + at)));
    }
}

ECO_TARGET static void V(add_loss)(eco_step *step, const float *scores) {
    const V(vec) minus = V(splat)(-1.0f);
    float p[ECO_LANES];
    for (size_t at = 0; at < ECO_LANES; at += ECO_WIDTH) {
        /* A row left out scores 0, so its sigmoid is one half: 2 - sign² makes that 1. */
        const V(vec) signs = V(load)(step->signs + at);
        const V(vec) fill = V(fma)(V(mul)(signs, minus), signs, V(splat)(2.0f));
        V(store)(p + at, V(mul)(V(miss)(V(mul)(V(load)(scores + at), minus)), fill));
    }
    step->likelihood *= (double)(p[0] * p[1] * p[2]) * (double)(p[3] * p[4] * p[5]);
    if (step->likelihood < 1e-200) {
        step->loss -= log(step->likelihood);
        step->likelihood = 1.0;
    }
}

/* From scores. They all come before any update, so that no input waits for another's sigmoid. */
ECO_TARGET ECO_INLINE void V(gradients)(eco_step *step, int first, int last) {
    const V(vec) alpha = V(splat)(step->alpha);
    for (int i = first; i < last; i++) {
        float *scores = step->gradients + i * ECO_LANES;
        if (step->wants_loss) V(add_loss)(step, scores);
        for (size_t at = 0; at < ECO_LANES; at += ECO_WIDTH) {
            const V(vec) rates = V(mul)(V(load)(step->signs + at), alpha);
            V(store)(scores + at, V(mul)(V(miss)(V(load)(scores + at)), rates));
        }
    }
}

/* Some inputs, each of a table of its own. */
ECO_TARGET ECO_INLINE void V(apart)(eco_step *step, int first, int last, const size_t width) {
    for (int i = first; i < last; i++) V(score)(step, i, 1, width);
    V(gradients)(step, first, last);
    for (int i = first; i < last; i++) {
        float *input = step->inputs[i];
        const size_t column = (size_t)step->columns[i];
        const V(vec) lock = V(splat)(step->locks[i]);
        ECO_SIX(ECO_ROW)
#define ECO_GRADIENT(j) const V(vec) g##j = V(splat)(step->gradients[i * ECO_LANES + j]);
        ECO_SIX(ECO_GRADIENT)
        for (size_t at = 0; at < width; at += ECO_WIDTH) {
            const V(vec) x = V(load)(input + at);
            V(vec) change = V(splat)(0.0f), output;
#define ECO_UPDATE(j) \
    output = V(load)(row##j + at); \
    change = V(fma)(g##j, output, change); \
    V(store)(row##j + at, V(fma)(g##j, x, output));
            ECO_SIX(ECO_UPDATE)
            V(store)(input + at, V(fma)(change, lock, x));
        }
    }
}

/* Some inputs of one table. Each part of the rows is loaded and stored once for all of them. */
ECO_TARGET ECO_INLINE void V(some)(eco_step *step, int first, const int count, const size_t width) {
    const size_t column = 0;
    float *inputs[ECO_GROUP];
    V(vec) gradients[ECO_GROUP][ECO_ROWS], locks[ECO_GROUP];
    ECO_SIX(ECO_ROW)
    for (int i = 0; i + 1 < count; i += 2) V(score)(step, first + i, 2, width);
    if (count % 2) V(score)(step, first + count - 1, 1, width);
    V(gradients)(step, first, first + count);
    for (int i = 0; i < count; i++) {
        inputs[i] = step->inputs[first + i];
        locks[i] = V(splat)(step->locks[first + i]);
        for (int j = 0; j < ECO_ROWS; j++)
            gradients[i][j] = V(splat)(step->gradients[(first + i) * ECO_LANES + j]);
    }
    for (size_t at = 0; at < width; at += ECO_WIDTH) {
#define ECO_TAKE(j) V(vec) output##j = V(load)(row##j + at);
        ECO_SIX(ECO_TAKE)
        for (int i = 0; i < count; i++) {
            const V(vec) x = V(load)(inputs[i] + at);
            V(vec) change = V(mul)(gradients[i][0], output0);
            output0 = V(fma)(gradients[i][0], x, output0);
#define ECO_MOVE(j) \
    change = V(fma)(gradients[i][j], output##j, change); \
    output##j = V(fma)(gradients[i][j], x, output##j);
            ECO_MOVE(1) ECO_MOVE(2) ECO_MOVE(3) ECO_MOVE(4) ECO_MOVE(5)
            V(store)(inputs[i] + at, V(fma)(change, locks[i], x));
        }
#define ECO_PUT(j) V(store)(row##j + at, output##j);
        ECO_SIX(ECO_PUT)
    }
}

ECO_TARGET static void V(together)(eco_step *step) {
    const size_t width = step->chunks * ECO_LANES;
    int first = 0;
    for (; step->count - first >= ECO_GROUP; first += ECO_GROUP)
        V(some)(step, first, ECO_GROUP, width);
    switch (step->count - first) { /* a known count gets its loops unrolled */
        case 1: V(some)(step, first, 1, width); break;
        case 2: V(some)(step, first, 2, width); break;
        case 3: V(some)(step, first, 3, width); break;
        case 4: V(some)(step, first, 4, width); break;
    }
}

ECO_TARGET static void V(in_turn)(eco_step *step) {
    for (int i = 0; i < step->count; i++) V(apart)(step, i, i + 1, step->chunks * ECO_LANES);
}

/* Narrow rows get their loops unrolled. */
#define ECO_FIXED(name, chunks) \
    ECO_TARGET static void V(name)(eco_step *step) { \
        V(apart)(step, 0, step->count, chunks * ECO_LANES); \
    }
ECO_FIXED(apart_1, 1) ECO_FIXED(apart_2, 2) ECO_FIXED(apart_3, 3) ECO_FIXED(apart_4, 4)
ECO_FIXED(apart_5, 5) ECO_FIXED(apart_any, step->chunks)

static eco_stepper V(stepper)(int chunks, eco_way way) {
    const eco_stepper fixed[] = {V(apart_1), V(apart_2), V(apart_3), V(apart_4), V(apart_5)};
    if (way != ECO_APART) return way == ECO_IN_TURN ? V(in_turn) : V(together);
    return chunks <= 5 ? fixed[chunks - 1] : V(apart_any);
}

#undef V
#undef ECO_WIDTH
#undef ECO_TARGET
