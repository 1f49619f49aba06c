// The frame of a kernel of cases. Words in braces are filled in.

.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
.amdhsa_code_object_version 4

.text
.globl cases
.p2align 8
.type cases,@function
cases:
    // Each work-group has a record of its own.
    s_load_dwordx2 s[4:5], s[4:5], 0
    s_mul_i32 s6, s6, {record_bytes}
    s_add_u32 s4, s4, s6
    s_addc_u32 s5, s5, 0
{code}
    s_endpgm
.size cases, . - cases
{functions}

.rodata
.p2align 6
.amdhsa_kernel cases
    .amdhsa_user_sgpr_private_segment_buffer 1
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 8
    .amdhsa_group_segment_fixed_size {group_bytes}
    .amdhsa_private_segment_fixed_size {private_bytes}
    .amdhsa_next_free_vgpr 64
    .amdhsa_next_free_sgpr 96
    .amdhsa_wavefront_size32 1
{mode}
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 1]
amdhsa.kernels:
  - .name: cases
    .symbol: cases.kd
    .args: [{.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}]
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: {group_bytes}
    .private_segment_fixed_size: {private_bytes}
    .max_flat_workgroup_size: 256
    .wavefront_size: 32
    .sgpr_count: 96
    .vgpr_count: 64
.end_amdgpu_metadata
