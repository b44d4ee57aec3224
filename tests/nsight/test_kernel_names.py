from ncucheck.nsight.kernel_names import distinct_names, kernel_matches


def test_short_names_keep_what_tells_kernels_apart_and_work_as_patterns():
    kernels = [
        "void at::map<4, at::Binary<float, at::MulFunctor<float>>, Array<char *, 3>>(int, T2)",
        "void at::map<4, at::Binary<float, at::DivFunctor<float>>, Array<char *, 3>>(int, T2)",
        "void gemm<Tile<(int)128, (int)64>, Layout<RowMajor>, Epilogue<Plain>>(Params)",
        "void gemm<Tile<(int)64, (int)128>, Layout<RowMajor>, Epilogue<Plain>>(Params)",
        "scale(float *, int)",
        "scale(double *, int)",
        "swap(float *, int *)",
        "swap(int *, float *)",
        "sm80_xmma_gemm_f16f16_f16f32_f32_tn_n_tilesize128x128x32_stage4_warpsize2x2x1",
        "sm80_xmma_gemm_f16f16_f16f32_f32_tn_n_tilesize128x128x32_stage4_warpsize4x2x1",
    ]
    names = distinct_names(kernels)
    assert [names[kernel] for kernel in kernels[0:6:2]] == [
        "map<...MulFunctor...>",
        "gemm<...<128, 64>...>",
        "scale(...float...)",
    ]
    for kernel, name in names.items():
        assert [one for one in kernels if kernel_matches(one, name)] == [kernel]
