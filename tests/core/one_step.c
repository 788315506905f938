/* One step of the portable path, without Python, so that it can run on an emulated CPU.
   Arguments: count, chunks, way. Floats come on stdin and go back, changed, on stdout:
   alpha (which comes back as the loss), eight signs, the locks, the inputs and the six rows. */
#include <stdio.h>
#include <stdlib.h>

#include "simd.h"

#define MOST 16

int main(int argc, char **argv) {
    static float data[1 << 16], gradients[MOST * ECO_LANES];
    float *inputs[MOST];
    int columns[MOST];
    if (argc != 4) return 2;
    size_t size = fread(data, sizeof(float), sizeof data / sizeof(float), stdin);
    int count = atoi(argv[1]), chunks = atoi(argv[2]), way = atoi(argv[3]);
    int width = chunks * ECO_LANES, one_table = way != ECO_APART;
    eco_step step = {.inputs = inputs, .columns = columns, .gradients = gradients, .count = count,
                     .chunks = chunks, .alpha = data[0], .wants_loss = 1, .likelihood = 1};
    memcpy(step.signs, data + 1, sizeof step.signs);
    step.locks = data + 1 + ECO_LANES;
    float *next = step.locks + count;
    for (int i = 0; i < count; i++, next += width) {
        inputs[i] = next;
        columns[i] = one_table ? 0 : i * width;
    }
    for (int j = 0; j < ECO_ROWS; j++, next += one_table ? width : count * width) step.rows[j] = next;
    portable_stepper(chunks, (eco_way)way)(&step);
    data[0] = (float)(step.loss - log(step.likelihood));
    return fwrite(data, sizeof(float), size, stdout) != size;
}
