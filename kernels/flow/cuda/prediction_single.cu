#include "kernels/flow/cuda/prediction.cuh"

template class a2::flow::PredictionKernel<float>;
