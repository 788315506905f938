/* One step of gradient descent, over the primitives that V() names. Included once a SIMD path. */

#define ECO_SIX(action) action(0) action(1) action(2) action(3) action(4) action(5)

ECO_TARGET ECO_INLINE void V(some)(eco_step *step, const int chunks, int first, int last) {
    const int width = chunks * ECO_LANES;
    const V(vec) signs = V(load)(step->signs), rates = V(mul)(signs, V(splat)(step->alpha));
#define ECO_ROW(j) float *const row##j = step->rows[j];
    ECO_SIX(ECO_ROW)

    /* All scores come before any update, so that no input waits for another's sigmoid. */
    for (int i = first; i < last; i++) {
        const float *input = step->inputs[i];
        const size_t column = (size_t)step->columns[i];
        V(vec) dots[ECO_ROWS], x = V(load)(input);
#define ECO_FIRST(j) dots[j] = V(mul)(x, V(load)(row##j + column));
        ECO_SIX(ECO_FIRST)
        for (int at = ECO_LANES; at < width; at += ECO_LANES) {
            x = V(load)(input + at);
#define ECO_DOT(j) dots[j] = V(fma)(x, V(load)(row##j + column + at), dots[j]);
            ECO_SIX(ECO_DOT)
        }
        const V(vec) scores = V(mul)(V(sums)(dots), signs);
        V(store)(step->gradients + i * ECO_LANES, V(mul)(V(miss)(scores), rates));
        if (step->wants_loss) {
            /* A row left out scores 0, so its sigmoid is one half: 2 - sign² makes that 1. */
            const V(vec) minus = V(splat)(-1.0f);
            const V(vec) fill = V(fma)(V(mul)(signs, minus), signs, V(splat)(2.0f));
            float p[ECO_LANES];
            V(store)(p, V(mul)(V(miss)(V(mul)(scores, minus)), fill));
            step->likelihood *= (double)(p[0] * p[1] * p[2]) * (double)(p[3] * p[4] * p[5]);
            if (step->likelihood < 1e-200) {
                step->loss -= log(step->likelihood);
                step->likelihood = 1.0;
            }
        }
    }

    for (int i = first; i < last; i++) {
        float *input = step->inputs[i];
        const size_t column = (size_t)step->columns[i];
        const V(vec) lock = V(splat)(step->locks[i]);
#define ECO_GRADIENT(j) const V(vec) g##j = V(splat)(step->gradients[i * ECO_LANES + j]);
        ECO_SIX(ECO_GRADIENT)
        for (int at = 0; at < width; at += ECO_LANES) {
            const V(vec) x = V(load)(input + at);
            V(vec) change = V(splat)(0.0f), output;
#define ECO_UPDATE(j) \
    output = V(load)(row##j + column + at); \
    change = V(fma)(g##j, output, change); \
    V(store)(row##j + column + at, V(fma)(g##j, x, output));
            ECO_SIX(ECO_UPDATE)
            V(store)(input + at, V(fma)(change, lock, x));
        }
    }
}

ECO_TARGET ECO_INLINE void V(step)(eco_step *step, const int chunks) {
    /* Inputs of one table take turns: summing their updates to its rows could diverge. */
    const int count = step->count, together = step->one_table ? 1 : count;
    for (int first = 0; first < count; first += together)
        V(some)(step, chunks, first, first + together);
}

/* Narrow rows get their loops unrolled. */
#define ECO_FIXED(n) ECO_TARGET static void V(step_##n)(eco_step *step) { V(step)(step, n); }
ECO_FIXED(1) ECO_FIXED(2) ECO_FIXED(3) ECO_FIXED(4) ECO_FIXED(5)
ECO_TARGET static void V(step_any)(eco_step *step) { V(step)(step, step->chunks); }

static eco_stepper V(stepper)(int chunks) {
    const eco_stepper fixed[] = {V(step_1), V(step_2), V(step_3), V(step_4), V(step_5)};
    return chunks <= 5 ? fixed[chunks - 1] : V(step_any);
}
