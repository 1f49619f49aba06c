//! SPIR-V that other compilers write, and LLVM's translator does not.

use gangway_tests::{Buffer, Config, Grid, Module, assert_same, random_values, scratch_folder};
use std::process::Command;

const ITEMS: u32 = 48;
const OFFSET: u32 = 500;

const HEAD: &str = r#"
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Linkage
    OpCapability Int64
    OpCapability Int8
    OpMemoryModel Physical64 OpenCL"#;

const DECLARATIONS: &str = r#"
    OpDecorate %ids BuiltIn GlobalInvocationId
    OpDecorate %sizes BuiltIn GlobalSize
    OpDecorate %local_id LinkageAttributes "_Z12get_local_idj" Import
    OpDecorate %signed_max LinkageAttributes "_Z3maxDv2_iS_" Import
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uchar = OpTypeInt 8 0
    %uint = OpTypeInt 32 0
    %ulong = OpTypeInt 64 0
    %uint2 = OpTypeVector %uint 2
    %ulong3 = OpTypeVector %ulong 3
    %uchars = OpTypeStruct %uchar %uchar
    %uints = OpTypeStruct %uint2 %uint2
    %ulongs = OpTypeStruct %ulong %ulong
    %global = OpTypePointer CrossWorkgroup %uint
    %input3 = OpTypePointer Input %ulong3
    %input = OpTypePointer Input %ulong
    %zero = OpConstant %uint 0
    %one = OpConstant %uint 1
    %base = OpSpecConstant %uint 5
    %pair = OpSpecConstantComposite %uint2 %one %base
    %second = OpSpecConstantOp %uint CompositeExtract %pair 1
    %square = OpSpecConstantOp %uint IMul %second %base
    %is_small = OpSpecConstantOp %bool ULessThan %one %square
    %chosen = OpSpecConstantOp %uint Select %is_small %square %one
    %length = OpSpecConstantOp %ulong UConvert %chosen
    %array = OpTypeArray %uints %length
    %own_array = OpTypePointer Function %array
    %ids = OpVariable %input3 Input
    %sizes = OpVariable %input3 Input
    %kernel = OpTypeFunction %void %global %global
    %query = OpTypeFunction %ulong %uint
    %binary = OpTypeFunction %uint2 %uint2 %uint2
    %local_id = OpFunction %ulong None %query
    %dimension = OpFunctionParameter %uint
    OpFunctionEnd
    %signed_max = OpFunction %uint2 None %binary
    %left = OpFunctionParameter %uint2
    %right = OpFunctionParameter %uint2
    OpFunctionEnd"#;

/// Instructions that set `$r` from the input word `$w`, the ID `$i` and their vector `$v`, and the right result.
type Case = (&'static str, fn(u32, u32) -> u32);

const CASES: &[Case] = &[
    (
        "$x = OpInBoundsAccessChain %input %ids %zero
      $id = OpLoad %ulong $x
      $r = OpUConvert %uint $id",
        |_, i| i + OFFSET,
    ),
    (
        "$axis = OpBitwiseAnd %uint $w %one
      $x = OpAccessChain %input %sizes $axis
      $size = OpLoad %ulong $x
      $r = OpUConvert %uint $size",
        |w, _| if w % 2 == 0 { ITEMS } else { 1 },
    ),
    (
        "$m = OpFunctionCall %uint2 %signed_max $v %pair
      $r = OpCompositeExtract %uint $m 0",
        |w, _| (w as i32).max(1) as u32,
    ),
    ("$r = OpSizeOf %uint $array", |_, _| 25 * 16),
    (
        "$twice = OpVectorShuffle %uint2 $v $v 0 0
      $sum = OpIAddCarry %uints $v $twice
      $low = OpCompositeExtract %uint $sum 0 1
      $carry = OpCompositeExtract %uint $sum 1 0
      $r = OpIAdd %uint $low $carry",
        |w, i| w.wrapping_add(i).wrapping_add(w >> 31),
    ),
    (
        "$x = OpUConvert %uchar $w
      $y = OpUConvert %uchar $i
      $difference = OpISubBorrow %uchars $x $y
      $borrow = OpCompositeExtract %uchar $difference 1
      $r = OpUConvert %uint $borrow",
        |w, i| (w % 256 < i).into(),
    ),
    (
        "$product = OpSMulExtended %uints $v $v
      $r = OpCompositeExtract %uint $product 1 0",
        |w, _| (i64::from(w as i32).pow(2) >> 32) as u32,
    ),
    (
        "$x = OpSConvert %ulong $w
      $product = OpUMulExtended %ulongs $x $x
      $high = OpCompositeExtract %ulong $product 1
      $r = OpUConvert %uint $high",
        |w, _| (u128::from(w as i32 as u64).pow(2) >> 64) as u32,
    ),
];

fn kernel(number: usize, body: &str) -> String {
    let text = format!(
        "%k{number} = OpFunction %void None %kernel
        $out = OpFunctionParameter %global
        $in = OpFunctionParameter %global
        $entry = OpLabel
        $array = OpVariable %own_array Function
        $index = OpFunctionCall %ulong %local_id %zero
        $i = OpUConvert %uint $index
        $from = OpPtrAccessChain %global $in $index
        $w = OpLoad %uint $from
        $v = OpCompositeConstruct %uint2 $w $i
        {body}
        $to = OpPtrAccessChain %global $out $index
        OpStore $to $r
        OpReturn
        OpFunctionEnd\n"
    );
    text.replace('$', &format!("%k{number}_"))
}

fn assemble(text: &str) -> Module {
    let folder = tempfile::tempdir_in(scratch_folder("assembler")).unwrap();
    let source = folder.path().join("test.spvasm");
    std::fs::write(&source, text).unwrap();
    let output = Command::new("spirv-as").args(["--target-env", "spv1.2", "-o", "-"]).arg(source).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Module::from_brig(output.stdout)
}

#[test]
fn instructions_give_what_the_specification_says() {
    let numbered = || CASES.iter().enumerate();
    let entries: String =
        numbered().map(|(number, _)| format!("\nOpEntryPoint Kernel %k{number} \"k{number}\"")).collect();
    let kernels: String = numbered().map(|(number, (body, _))| kernel(number, body)).collect();
    let input: Vec<u32> = random_values(9, ITEMS as usize);
    for program in assemble(&format!("{HEAD}{entries}{DECLARATIONS}\n{kernels}")).programs_for(Config::pair(0)) {
        for (number, (body, expected)) in numbered() {
            let words = Buffer::new(&input);
            let output = Buffer::filled(input.len(), 0_u32);
            let arguments = [OFFSET.into(), 0, 0, 0, output.address(), words.address()];
            program.kernel(&format!("k{number}")).run(Grid::new([ITEMS], [ITEMS]), &arguments);
            let wanted = Vec::from_iter(input.iter().zip(0..).map(|(&w, i)| expected(w, i)));
            assert_same(&output.to_vec(), &wanted, format!("{body} for {}", program.config()));
        }
    }
}
