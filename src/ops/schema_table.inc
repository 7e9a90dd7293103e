// Written by tools/make_schemas.py. Do not edit.

constexpr int64_t kNewestIrVersion = 14;

constexpr DomainRow kDomainRows[] = {
    {"", 29},
    {"ai.onnx.ml", 5},
    {"ai.onnx.preview", 1},
    {"ai.onnx.preview.training", 1},
    {"ai.onnx.training", 1},
};

constexpr OperatorRow kOperatorRows[] = {
    {"", "Abs",
     "1|X:T|Y:T|consumed_inputs:7|T:0\n"
     "6|X:T|Y:T||T:1\n"
     "13|X:T|Y:T||T:2\n"},
    {"", "Acos",
     "7|input:T|output:T||T:0\n"
     "22|input:T|output:T||T:3\n"},
    {"", "Acosh",
     "9|input:T|output:T||T:0\n"
     "22|input:T|output:T||T:3\n"},
    {"", "Add",
     "1|A:T B:T|C:T|axis:2 broadcast:2:=0 consumed_inputs:7|T:0\n"
     "6|A:T B:T|C:T|axis:2 broadcast:2:=0|T:4\n"
     "7|A:T B:T|C:T||T:4\n"
     "13|A:T B:T|C:T||T:5\n"
     "14|A:T B:T|C:T||T:2\n"},
    {"", "AffineGrid",
     "20|theta:T1 size:T2|grid:T1|align_corners:2:=0|T1:3 T2:6\n"},
    {"", "And",
     "1|A:T B:T|C:T1|axis:2 broadcast:2:=0|T:7 T1:7\n"
     "7|A:T B:T|C:T1||T:7 T1:7\n"},
    {"", "ArgMax",
     "1|data:T|reduced:tensor(int64)|axis:2:=0 keepdims:2:=1|T:1\n"
     "11|data:T|reduced:tensor(int64)|axis:2:=0 keepdims:2:=1|T:1\n"
     "12|data:T|reduced:tensor(int64)|axis:2:=0 keepdims:2:=1 select_last_index:2:=0|T:1\n"
     "13|data:T|reduced:tensor(int64)|axis:2:=0 keepdims:2:=1 select_last_index:2:=0|T:2\n"},
    {"", "ArgMin",
     "1|data:T|reduced:tensor(int64)|axis:2:=0 keepdims:2:=1|T:1\n"
     "11|data:T|reduced:tensor(int64)|axis:2:=0 keepdims:2:=1|T:1\n"
     "12|data:T|reduced:tensor(int64)|axis:2:=0 keepdims:2:=1 select_last_index:2:=0|T:1\n"
     "13|data:T|reduced:tensor(int64)|axis:2:=0 keepdims:2:=1 select_last_index:2:=0|T:2\n"},
    {"", "Asin",
     "7|input:T|output:T||T:0\n"
     "22|input:T|output:T||T:3\n"},
    {"", "Asinh",
     "9|input:T|output:T||T:0\n"
     "22|input:T|output:T||T:3\n"},
    {"", "Atan",
     "7|input:T|output:T||T:0\n"
     "22|input:T|output:T||T:3\n"},
    {"", "Atanh",
     "9|input:T|output:T||T:0\n"
     "22|input:T|output:T||T:3\n"},
    {"", "Attention",
     "23|Q:T1 K:T1 V:T2 attn_mask:U:? past_key:T1:? past_value:T2:?|Y:T1 present_key:T1:? "
     "present_value:T2:? qk_matmul_output:T1:?|is_causal:2:=0 kv_num_heads:2 q_num_heads:2 "
     "qk_matmul_output_mode:2:=0 scale:1 softcap:1:=0.0 softmax_precision:2|T1:3 T2:3 U:8\n"
     "24|Q:T1 K:T1 V:T2 attn_mask:U:? past_key:T1:? past_value:T2:? "
     "nonpad_kv_seqlen:tensor(int64):?|Y:T1 present_key:T1:? present_value:T2:? "
     "qk_matmul_output:T1:?|is_causal:2:=0 kv_num_heads:2 q_num_heads:2 "
     "qk_matmul_output_mode:2:=0 scale:1 softcap:1:=0.0 softmax_precision:2|T1:3 T2:3 U:8\n"
     "25|Q:T1 K:T1 V:T2 attn_mask:U:? past_key:T1:? past_value:T2:? "
     "nonpad_kv_seqlen:tensor(int64):?|Y:T1 present_key:T1:? present_value:T2:? "
     "qk_matmul_output:T1:?|is_causal:2:=0 kv_num_heads:2 left_window_size:2:=-1 q_num_heads:2"
     " qk_matmul_output_mode:2:=0 right_window_size:2:=-1 scale:1 softcap:1:=0.0 "
     "softmax_precision:2|T1:3 T2:3 U:8\n"},
    {"", "AveragePool",
     "1|X:T|Y:T|auto_pad:3:=NOTSET kernel_shape:7:! pads:7 strides:7|T:0\n"
     "7|X:T|Y:T|auto_pad:3:=NOTSET count_include_pad:2:=0 kernel_shape:7:! pads:7 "
     "strides:7|T:0\n"
     "10|X:T|Y:T|auto_pad:3:=NOTSET ceil_mode:2:=0 count_include_pad:2:=0 kernel_shape:7:! "
     "pads:7 strides:7|T:0\n"
     "11|X:T|Y:T|auto_pad:3:=NOTSET ceil_mode:2:=0 count_include_pad:2:=0 kernel_shape:7:! "
     "pads:7 strides:7|T:0\n"
     "19|X:T|Y:T|auto_pad:3:=NOTSET ceil_mode:2:=0 count_include_pad:2:=0 dilations:7 "
     "kernel_shape:7:! pads:7 strides:7|T:0\n"
     "22|X:T|Y:T|auto_pad:3:=NOTSET ceil_mode:2:=0 count_include_pad:2:=0 dilations:7 "
     "kernel_shape:7:! pads:7 strides:7|T:3\n"},
    {"", "BatchNormalization",
     "1|X:T scale:T B:T mean:T var:T|Y:T mean:T:? var:T:? saved_mean:T:? "
     "saved_var:T:?|consumed_inputs:7:! epsilon:1:=9.999999747378752e-06 is_test:2:=0 "
     "momentum:1:=0.8999999761581421 spatial:2:=1|T:0\n"
     "6|X:T scale:T B:T mean:T var:T|Y:T mean:T:? var:T:? saved_mean:T:? "
     "saved_var:T:?|epsilon:1:=9.999999747378752e-06 is_test:2:=0 "
     "momentum:1:=0.8999999761581421 spatial:2:=1|T:0\n"
     "7|X:T scale:T B:T mean:T var:T|Y:T mean:T:? var:T:? saved_mean:T:? "
     "saved_var:T:?|epsilon:1:=9.999999747378752e-06 momentum:1:=0.8999999761581421 "
     "spatial:2:=1|T:0\n"
     "9|X:T scale:T B:T mean:T var:T|Y:T mean:T:? var:T:? saved_mean:T:? "
     "saved_var:T:?|epsilon:1:=9.999999747378752e-06 momentum:1:=0.8999999761581421|T:0\n"
     "14|X:T scale:T B:T input_mean:U input_var:U|Y:T running_mean:U:? "
     "running_var:U:?|epsilon:1:=9.999999747378752e-06 momentum:1:=0.8999999761581421 "
     "training_mode:2:=0|T:9 U:9\n"
     "15|X:T scale:T1 B:T1 input_mean:T2 input_var:T2|Y:T running_mean:T2:? "
     "running_var:T2:?|epsilon:1:=9.999999747378752e-06 momentum:1:=0.8999999761581421 "
     "training_mode:2:=0|T:9 T1:9 T2:9\n"},
    {"", "Bernoulli",
     "15|input:T1|output:T2|dtype:2 seed:1|T1:0 T2:10\n"
     "22|input:T1|output:T2|dtype:2 seed:1|T1:3 T2:8\n"},
    {"", "BitCast",
     "26|input:T1|output:T2|to:2:!|T1:11 T2:11\n"},
    {"", "BitShift",
     "11|X:T Y:T|Z:T|direction:3:!|T:12\n"
     "28|X:T Y:T|Z:T|direction:3:!|T:13\n"},
    {"", "BitwiseAnd",
     "18|A:T B:T|C:T||T:13\n"},
    {"", "BitwiseNot",
     "18|X:T|Y:T||T:13\n"},
    {"", "BitwiseOr",
     "18|A:T B:T|C:T||T:13\n"},
    {"", "BitwiseXor",
     "18|A:T B:T|C:T||T:13\n"},
    {"", "BlackmanWindow",
     "17|size:T1|output:T2|output_datatype:2:=1 periodic:2:=1|T1:14 T2:2\n"},
    {"", "Cast",
     "1|input:T1|output:T2|to:3:!|T1:15 T2:15\n"
     "6|input:T1|output:T2|to:2:!|T1:15 T2:15\n"
     "9|input:T1|output:T2|to:2:!|T1:16 T2:16\n"
     "13|input:T1|output:T2|to:2:!|T1:17 T2:17\n"
     "19|input:T1|output:T2|saturate:2:=1 to:2:!|T1:18 T2:18\n"
     "21|input:T1|output:T2|saturate:2:=1 to:2:!|T1:19 T2:19\n"
     "23|input:T1|output:T2|saturate:2:=1 to:2:!|T1:20 T2:20\n"
     "24|input:T1|output:T2|round_mode:3:=up saturate:2:=1 to:2:!|T1:21 T2:21\n"
     "25|input:T1|output:T2|round_mode:3:=up saturate:2:=1 to:2:!|T1:22 T2:22\n"
     "28|input:T1|output:T2|round_mode:3:=up saturate:2:=1 to:2:!|T1:23 T2:23\n"},
    {"", "CastLike",
     "15|input:T1 target_type:T2|output:T2||T1:17 T2:17\n"
     "19|input:T1 target_type:T2|output:T2|saturate:2:=1|T1:18 T2:18\n"
     "21|input:T1 target_type:T2|output:T2|saturate:2:=1|T1:24 T2:24\n"
     "23|input:T1 target_type:T2|output:T2|saturate:2:=1|T1:20 T2:20\n"
     "24|input:T1 target_type:T2|output:T2|round_mode:3:=up saturate:2:=1|T1:21 T2:21\n"
     "25|input:T1 target_type:T2|output:T2|round_mode:3:=up saturate:2:=1|T1:22 T2:22\n"},
    {"", "CausalConvWithState",
     "27|input:T weight:T bias:T:? past_state:T:?|output:T "
     "present_state:T|activation:3:=none|T:25\n"
     "29|input:T weight:T bias:T:? past_state:T:?|output:T present_state:T|activation:3:=none "
     "dilation:2:=1|T:25\n"},
    {"", "Ceil",
     "1|X:T|Y:T|consumed_inputs:7|T:0\n"
     "6|X:T|Y:T||T:0\n"
     "13|X:T|Y:T||T:9\n"},
    {"", "Celu",
     "12|X:T|Y:T|alpha:1:=1.0|T:26\n"
     "28|X:T|Y:T|alpha:1:=1.0|T:3\n"},
    {"", "CenterCropPad",
     "18|input_data:T shape:Tind|output_data:T|axes:7|T:27 Tind:14\n"},
    {"", "Clip",
     "1|input:T|output:T|consumed_inputs:7 max:1 min:1|T:0\n"
     "6|input:T|output:T|max:1:=3.4028234663852886e+38 min:1:=-3.4028234663852886e+38|T:0\n"
     "11|input:T min:T:? max:T:?|output:T||T:0\n"
     "12|input:T min:T:? max:T:?|output:T||T:1\n"
     "13|input:T min:T:? max:T:?|output:T||T:2\n"},
    {"", "Col2Im",
     "18|input:T image_shape:tensor(int64) block_shape:tensor(int64)|output:T|dilations:7 "
     "pads:7 strides:7|T:27\n"},
    {"", "Compress",
     "9|input:T condition:T1|output:T|axis:2|T:28 T1:7\n"
     "11|input:T condition:T1|output:T|axis:2|T:28 T1:7\n"
     "28|input:T condition:T1|output:T|axis:2|T:27 T1:7\n"},
    {"", "Concat",
     "1|inputs:T:*1|concat_result:T|axis:2|T:0\n"
     "4|inputs:T:*1|concat_result:T|axis:2:!|T:28\n"
     "11|inputs:T:*1|concat_result:T|axis:2:!|T:28\n"
     "13|inputs:T:*1|concat_result:T|axis:2:!|T:27\n"},
    {"", "ConcatFromSequence",
     "11|input_sequence:S|concat_result:T|axis:2:! new_axis:2:=0|S:29 T:28\n"},
    {"", "Constant",
     "1||output:T|value:4:!|T:0\n"
     "9||output:T|value:4:!|T:28\n"
     "11||output:T|sparse_value:11 value:4|T:28\n"
     "12||output:T|sparse_value:11 value:4 value_float:1 value_floats:6 value_int:2 "
     "value_ints:7 value_string:3 value_strings:8|T:28\n"
     "13||output:T|sparse_value:11 value:4 value_float:1 value_floats:6 value_int:2 "
     "value_ints:7 value_string:3 value_strings:8|T:27\n"
     "19||output:T|sparse_value:11 value:4 value_float:1 value_floats:6 value_int:2 "
     "value_ints:7 value_string:3 value_strings:8|T:30\n"
     "21||output:T|sparse_value:11 value:4 value_float:1 value_floats:6 value_int:2 "
     "value_ints:7 value_string:3 value_strings:8|T:31\n"
     "23||output:T|sparse_value:11 value:4 value_float:1 value_floats:6 value_int:2 "
     "value_ints:7 value_string:3 value_strings:8|T:32\n"
     "24||output:T|sparse_value:11 value:4 value_float:1 value_floats:6 value_int:2 "
     "value_ints:7 value_string:3 value_strings:8|T:33\n"
     "25||output:T|sparse_value:11 value:4 value_float:1 value_floats:6 value_int:2 "
     "value_ints:7 value_string:3 value_strings:8|T:34\n"},
    {"", "ConstantOfShape",
     "9|input:T1|output:T2|value:4|T1:6 T2:15\n"
     "20|input:T1|output:T2|value:4|T1:6 T2:35\n"
     "21|input:T1|output:T2|value:4|T1:6 T2:36\n"
     "23|input:T1|output:T2|value:4|T1:6 T2:37\n"
     "24|input:T1|output:T2|value:4|T1:6 T2:38\n"
     "25|input:T1|output:T2|value:4|T1:6 T2:39\n"},
    {"", "Conv",
     "1|X:T W:T B:T:?|Y:T|auto_pad:3:=NOTSET dilations:7 group:2:=1 kernel_shape:7 pads:7 "
     "strides:7|T:0\n"
     "11|X:T W:T B:T:?|Y:T|auto_pad:3:=NOTSET dilations:7 group:2:=1 kernel_shape:7 pads:7 "
     "strides:7|T:0\n"
     "22|X:T W:T B:T:?|Y:T|auto_pad:3:=NOTSET dilations:7 group:2:=1 kernel_shape:7 pads:7 "
     "strides:7|T:3\n"},
    {"", "ConvInteger",
     "10|x:T1 w:T2 x_zero_point:T1:? w_zero_point:T2:?|y:T3|auto_pad:3:=NOTSET dilations:7 "
     "group:2:=1 kernel_shape:7 pads:7 strides:7|T1:40 T2:40 T3:41\n"},
    {"", "ConvTranspose",
     "1|X:T W:T B:T:?|Y:T|auto_pad:3:=NOTSET dilations:7 group:2:=1 kernel_shape:7 "
     "output_padding:7 output_shape:7 pads:7 strides:7|T:0\n"
     "11|X:T W:T B:T:?|Y:T|auto_pad:3:=NOTSET dilations:7 group:2:=1 kernel_shape:7 "
     "output_padding:7 output_shape:7 pads:7 strides:7|T:0\n"
     "22|X:T W:T B:T:?|Y:T|auto_pad:3:=NOTSET dilations:7 group:2:=1 kernel_shape:7 "
     "output_padding:7 output_shape:7 pads:7 strides:7|T:3\n"},
    {"", "Cos",
     "7|input:T|output:T||T:0\n"
     "22|input:T|output:T||T:3\n"},
    {"", "Cosh",
     "9|input:T|output:T||T:0\n"
     "22|input:T|output:T||T:3\n"},
    {"", "CumProd",
     "26|x:T axis:T2|y:T|exclusive:2:=0 reverse:2:=0|T:5 T2:14\n"},
    {"", "CumSum",
     "11|x:T axis:T2|y:T|exclusive:2:=0 reverse:2:=0|T:42 T2:14\n"
     "14|x:T axis:T2|y:T|exclusive:2:=0 reverse:2:=0|T:5 T2:14\n"},
    {"", "DFT",
     "17|input:T1 dft_length:T2:?|output:T1|axis:2:=1 inverse:2:=0 onesided:2:=0|T1:9 T2:14\n"
     "20|input:T1 dft_length:T2:? axis:tensor(int64):?|output:T1|inverse:2:=0 "
     "onesided:2:=0|T1:3 T2:14\n"},
    {"", "DeformConv",
     "19|X:T W:T offset:T B:T:? mask:T:?|Y:T|dilations:7 group:2:=1 kernel_shape:7 "
     "offset_group:2:=1 pads:7 strides:7|T:0\n"
     "22|X:T W:T offset:T B:T:? mask:T:?|Y:T|dilations:7 group:2:=1 kernel_shape:7 "
     "offset_group:2:=1 pads:7 strides:7|T:3\n"},
    {"", "DepthToSpace",
     "1|input:T|output:T|blocksize:2:!|T:28\n"
     "11|input:T|output:T|blocksize:2:! mode:3:=DCR|T:28\n"
     "13|input:T|output:T|blocksize:2:! mode:3:=DCR|T:27\n"
     "28|input:T|output:T|blocksize:2:! mode:3:=DCR|T:27\n"},
    {"", "DequantizeLinear",
     "10|x:T x_scale:tensor(float) x_zero_point:T:?|y:tensor(float)||T:43\n"
     "13|x:T x_scale:tensor(float) x_zero_point:T:?|y:tensor(float)|axis:2:=1|T:43\n"
     "19|x:T1 x_scale:T2 x_zero_point:T1:?|y:T2|axis:2:=1|T1:44 T2:25\n"
     "21|x:T1 x_scale:T2 x_zero_point:T1:?|y:T2|axis:2:=1 block_size:2:=0|T1:45 T2:25\n"
     "23|x:T1 x_scale:T2 x_zero_point:T1:?|y:T3|axis:2:=1 block_size:2:=0 "
     "output_dtype:2:=0|T1:46 T2:25 T3:25\n"
     "24|x:T1 x_scale:T2 x_zero_point:T1:?|y:T3|axis:2:=1 block_size:2:=0 "
     "output_dtype:2:=0|T1:46 T2:47 T3:25\n"
     "25|x:T1 x_scale:T2 x_zero_point:T1:?|y:T3|axis:2:=1 block_size:2:=0 "
     "output_dtype:2:=0|T1:48 T2:47 T3:25\n"
     "28|x:T1 x_scale:T2 x_zero_point:T1:?|y:T3|axis:2:=1 block_size:2:=0 "
     "output_dtype:2:=0|T1:49 T2:47 T3:25\n"},
    {"", "DequantizePacked",
     "29|x:tensor(uint8)|y:T|format:3:! output_dtype:2:=1 shape:7:!|T:50\n"},
    {"", "Det",
     "11|X:T|Y:T||T:0\n"
     "22|X:T|Y:T||T:3\n"},
    {"", "Div",
     "1|A:T B:T|C:T|axis:2 broadcast:2:=0 consumed_inputs:7|T:0\n"
     "6|A:T B:T|C:T|axis:2 broadcast:2:=0|T:4\n"
     "7|A:T B:T|C:T||T:4\n"
     "13|A:T B:T|C:T||T:5\n"
     "14|A:T B:T|C:T||T:2\n"},
    {"", "Dropout",
     "1|data:T|output:T mask:T:?|consumed_inputs:7 is_test:2:=0 ratio:1:=0.5|T:0\n"
     "6|data:T|output:T mask:T:?|is_test:2:=0 ratio:1:=0.5|T:0\n"
     "7|data:T|output:T mask:T:?|ratio:1:=0.5|T:0\n"
     "10|data:T|output:T mask:T1:?|ratio:1:=0.5|T:0 T1:7\n"
     "12|data:T ratio:T1:? training_mode:T2:?|output:T mask:T2:?|seed:2|T:0 T1:0 T2:7\n"
     "13|data:T ratio:T1:? training_mode:T2:?|output:T mask:T2:?|seed:2|T:9 T1:0 T2:7\n"
     "22|data:T ratio:T1:? training_mode:T2:?|output:T mask:T2:?|seed:2|T:51 T1:51 T2:7\n"},
    {"", "DynamicQuantizeLinear",
     "11|x:T1|y:T2 y_scale:tensor(float) y_zero_point:T2||T1:26 T2:52\n"},
    {"", "Einsum",
     "12|Inputs:T:*1|Output:T|equation:3:!|T:1\n"
     "28|Inputs:T:*1|Output:T|equation:3:!|T:2\n"},
    {"", "Elu",
     "1|X:T|Y:T|alpha:1:=1.0 consumed_inputs:7|T:0\n"
     "6|X:T|Y:T|alpha:1:=1.0|T:0\n"
     "22|X:T|Y:T|alpha:1:=1.0|T:3\n"},
    {"", "Equal",
     "1|A:T B:T|C:T1|axis:2 broadcast:2:=0|T:53 T1:7\n"
     "7|A:T B:T|C:T1||T:53 T1:7\n"
     "11|A:T B:T|C:T1||T:54 T1:7\n"
     "13|A:T B:T|C:T1||T:55 T1:7\n"
     "19|A:T B:T|C:T1||T:56 T1:7\n"},
    {"", "Erf",
     "9|input:T|output:T||T:1\n"
     "13|input:T|output:T||T:3\n"},
    {"", "Exp",
     "1|input:T|output:T|consumed_inputs:7|T:0\n"
     "6|input:T|output:T||T:0\n"
     "13|input:T|output:T||T:3\n"},
    {"", "Expand",
     "8|input:T shape:tensor(int64)|output:T||T:28\n"
     "13|input:T shape:tensor(int64)|output:T||T:27\n"},
    {"", "Expm1",
     "29|input:T|output:T||T:3\n"},
    {"", "EyeLike",
     "9|input:T1|output:T2|dtype:2 k:2:=0|T1:15 T2:15\n"
     "22|input:T1|output:T2|dtype:2 k:2:=0|T1:8 T2:8\n"},
    {"", "Flatten",
     "1|input:T|output:T|axis:2:=1|T:0\n"
     "9|input:T|output:T|axis:2:=1|T:28\n"
     "11|input:T|output:T|axis:2:=1|T:28\n"
     "13|input:T|output:T|axis:2:=1|T:27\n"
     "21|input:T|output:T|axis:2:=1|T:31\n"
     "23|input:T|output:T|axis:2:=1|T:32\n"
     "24|input:T|output:T|axis:2:=1|T:33\n"
     "25|input:T|output:T|axis:2:=1|T:34\n"},
    {"", "Floor",
     "1|X:T|Y:T|consumed_inputs:7|T:0\n"
     "6|X:T|Y:T||T:0\n"
     "13|X:T|Y:T||T:9\n"},
    {"", "GRU",
     "1|X:T W:T R:T B:T:? sequence_lens:T1:? initial_h:T:?|Y:T:? Y_h:T|activation_alpha:6 "
     "activation_beta:6 activations:8 clip:1 direction:3:=foward hidden_size:2 "
     "output_sequence:2:=0|T:0 T1:41\n"
     "3|X:T W:T R:T B:T:? sequence_lens:T1:? initial_h:T:?|Y:T:? Y_h:T:?|activation_alpha:6 "
     "activation_beta:6 activations:8 clip:1 direction:3:=forward hidden_size:2 "
     "linear_before_reset:2:=0 output_sequence:2:=0|T:0 T1:41\n"
     "7|X:T W:T R:T B:T:? sequence_lens:T1:? initial_h:T:?|Y:T:? Y_h:T:?|activation_alpha:6 "
     "activation_beta:6 activations:8 clip:1 direction:3:=forward hidden_size:2 "
     "linear_before_reset:2:=0|T:0 T1:41\n"
     "14|X:T W:T R:T B:T:? sequence_lens:T1:? initial_h:T:?|Y:T:? Y_h:T:?|activation_alpha:6 "
     "activation_beta:6 activations:8 clip:1 direction:3:=forward hidden_size:2 layout:2:=0 "
     "linear_before_reset:2:=0|T:0 T1:41\n"
     "22|X:T W:T R:T B:T:? sequence_lens:T1:? initial_h:T:?|Y:T:? Y_h:T:?|activation_alpha:6 "
     "activation_beta:6 activations:8 clip:1 direction:3:=forward hidden_size:2 layout:2:=0 "
     "linear_before_reset:2:=0|T:3 T1:41\n"},
    {"", "Gather",
     "1|data:T indices:Tind|output:T|axis:2:=0|T:28 Tind:14\n"
     "11|data:T indices:Tind|output:T|axis:2:=0|T:28 Tind:14\n"
     "13|data:T indices:Tind|output:T|axis:2:=0|T:27 Tind:14\n"},
    {"", "GatherElements",
     "11|data:T indices:Tind|output:T|axis:2:=0|T:28 Tind:14\n"
     "13|data:T indices:Tind|output:T|axis:2:=0|T:27 Tind:14\n"},
    {"", "GatherND",
     "11|data:T indices:tensor(int64)|output:T||T:28\n"
     "12|data:T indices:tensor(int64)|output:T|batch_dims:2:=0|T:28\n"
     "13|data:T indices:tensor(int64)|output:T|batch_dims:2:=0|T:27\n"
     "29|data:T indices:Tind|output:T|batch_dims:2:=0|T:27 Tind:14\n"},
    {"", "GeGLU",
     "29|A:T B:T|Y:T|approximate:3:=none|T:3\n"},
    {"", "Gelu",
     "20|X:T|Y:T|approximate:3:=none|T:9\n"},
    {"", "Gemm",
     "1|A:T B:T C:T|Y:T|alpha:1:=1.0 beta:1:=1.0 broadcast:2:=0 transA:2:=0 transB:2:=0|T:0\n"
     "6|A:T B:T C:T|Y:T|alpha:1:=1.0 beta:1:=1.0 broadcast:2:=0 transA:2:=0 transB:2:=0|T:0\n"
     "7|A:T B:T C:T|Y:T|alpha:1:=1.0 beta:1:=1.0 transA:2:=0 transB:2:=0|T:0\n"
     "9|A:T B:T C:T|Y:T|alpha:1:=1.0 beta:1:=1.0 transA:2:=0 transB:2:=0|T:57\n"
     "11|A:T B:T C:T:?|Y:T|alpha:1:=1.0 beta:1:=1.0 transA:2:=0 transB:2:=0|T:57\n"
     "13|A:T B:T C:T:?|Y:T|alpha:1:=1.0 beta:1:=1.0 transA:2:=0 transB:2:=0|T:58\n"
     "29|A:T B:T C:T:?|Y:T|alpha:1:=1.0 beta:1:=1.0 transA:2:=0 transB:2:=0|T:58\n"},
    {"", "GlobalAveragePool",
     "1|X:T|Y:T||T:0\n"
     "22|X:T|Y:T||T:3\n"},
    {"", "GlobalLpPool",
     "1|X:T|Y:T|p:1:=2.0|T:0\n"
     "2|X:T|Y:T|p:2:=2|T:0\n"
     "22|X:T|Y:T|p:2:=2|T:3\n"},
    {"", "GlobalMaxPool",
     "1|X:T|Y:T||T:0\n"
     "22|X:T|Y:T||T:3\n"},
    {"", "Greater",
     "1|A:T B:T|C:T1|axis:2 broadcast:2:=0|T:0 T1:7\n"
     "7|A:T B:T|C:T1||T:0 T1:7\n"
     "9|A:T B:T|C:T1||T:1 T1:7\n"
     "13|A:T B:T|C:T1||T:2 T1:7\n"},
    {"", "GreaterOrEqual",
     "12|A:T B:T|C:T1||T:1 T1:7\n"
     "16|A:T B:T|C:T1||T:2 T1:7\n"},
    {"", "GridSample",
     "16|X:T1 grid:T2|Y:T1|align_corners:2:=0 mode:3:=bilinear padding_mode:3:=zeros|T1:28 "
     "T2:0\n"
     "20|X:T1 grid:T2|Y:T1|align_corners:2:=0 mode:3:=linear padding_mode:3:=zeros|T1:28 T2:0\n"
     "22|X:T1 grid:T2|Y:T1|align_corners:2:=0 mode:3:=linear padding_mode:3:=zeros|T1:27 T2:3\n"},
    {"", "GroupNormalization",
     "18!|X:T scale:T bias:T|Y:T|epsilon:1:=9.999999747378752e-06 num_groups:2:!|T:9\n"
     "21|X:T scale:T bias:T|Y:T|epsilon:1:=9.999999747378752e-06 num_groups:2:! "
     "stash_type:2:=1|T:3\n"},
    {"", "GroupedMatMul",
     "29|input:T weights:T group_indices:Tind bias:T:?|output:T|transB:2:=0|T:9 Tind:14\n"},
    {"", "HammingWindow",
     "17|size:T1|output:T2|output_datatype:2:=1 periodic:2:=1|T1:14 T2:2\n"
     "29|size:T1|output:T2|alpha:1:=0.5400000214576721 beta:1:=0.46000000834465027 "
     "output_datatype:2:=1 periodic:2:=1|T1:14 T2:2\n"},
    {"", "HannWindow",
     "17|size:T1|output:T2|output_datatype:2:=1 periodic:2:=1|T1:14 T2:2\n"},
    {"", "HardSigmoid",
     "1|X:T|Y:T|alpha:1:=0.20000000298023224 beta:1:=0.5 consumed_inputs:7|T:0\n"
     "6|X:T|Y:T|alpha:1:=0.20000000298023224 beta:1:=0.5|T:0\n"
     "22|X:T|Y:T|alpha:1:=0.20000000298023224 beta:1:=0.5|T:3\n"},
    {"", "HardSwish",
     "14|X:T|Y:T||T:0\n"
     "22|X:T|Y:T||T:3\n"},
    {"", "Hardmax",
     "1|input:T|output:T|axis:2:=1|T:0\n"
     "11|input:T|output:T|axis:2:=1|T:0\n"
     "13|input:T|output:T|axis:2:=-1|T:9\n"},
    {"", "Identity",
     "1|input:T|output:T||T:28\n"
     "13|input:T|output:T||T:27\n"
     "14|input:V|output:V||V:59\n"
     "16|input:V|output:V||V:60\n"
     "19|input:V|output:V||V:61\n"
     "21|input:V|output:V||V:62\n"
     "23|input:V|output:V||V:63\n"
     "24|input:V|output:V||V:64\n"
     "25|input:V|output:V||V:65\n"},
    {"", "If",
     "1|cond:B|outputs:V:~1|else_branch:5:! then_branch:5:!|V:28 B:7\n"
     "11|cond:B|outputs:V:~1|else_branch:5:! then_branch:5:!|V:28 B:7\n"
     "13|cond:B|outputs:V:~1|else_branch:5:! then_branch:5:!|V:66 B:7\n"
     "16|cond:B|outputs:V:~1|else_branch:5:! then_branch:5:!|V:67 B:7\n"
     "19|cond:B|outputs:V:~1|else_branch:5:! then_branch:5:!|V:68 B:7\n"
     "21|cond:B|outputs:V:~1|else_branch:5:! then_branch:5:!|V:69 B:7\n"
     "23|cond:B|outputs:V:~1|else_branch:5:! then_branch:5:!|V:70 B:7\n"
     "24|cond:B|outputs:V:~1|else_branch:5:! then_branch:5:!|V:71 B:7\n"
     "25|cond:B|outputs:V:~1|else_branch:5:! then_branch:5:!|V:72 B:7\n"},
    {"", "ImageDecoder",
     "20|encoded_stream:T1|image:T2|pixel_format:3:=RGB|T1:52 T2:52\n"},
    {"", "InstanceNormalization",
     "1|input:T scale:T B:T|output:T|consumed_inputs:7 epsilon:1:=9.999999747378752e-06|T:0\n"
     "6|input:T scale:T B:T|output:T|epsilon:1:=9.999999747378752e-06|T:0\n"
     "22|input:T scale:T B:T|output:T|epsilon:1:=9.999999747378752e-06|T:3\n"},
    {"", "IsInf",
     "10|X:T1|Y:T2|detect_negative:2:=1 detect_positive:2:=1|T1:73 T2:7\n"
     "20|X:T1|Y:T2|detect_negative:2:=1 detect_positive:2:=1|T1:51 T2:7\n"},
    {"", "IsNaN",
     "9|X:T1|Y:T2||T1:0 T2:7\n"
     "13|X:T1|Y:T2||T1:9 T2:7\n"
     "20|X:T1|Y:T2||T1:51 T2:7\n"},
    {"", "LRN",
     "1|X:T|Y:T|alpha:1:=9.999999747378752e-05 beta:1:=0.75 bias:1:=1.0 size:2:!|T:0\n"
     "13|X:T|Y:T|alpha:1:=9.999999747378752e-05 beta:1:=0.75 bias:1:=1.0 size:2:!|T:9\n"},
    {"", "LSTM",
     "1|X:T W:T R:T B:T:? sequence_lens:T1:? initial_h:T:? initial_c:T:? P:T:?|Y:T:? Y_h:T:? "
     "Y_c:T:?|activation_alpha:6 activation_beta:6 activations:8 clip:1 direction:3:=forward "
     "hidden_size:2 input_forget:2:=0 output_sequence:2:=0|T:0 T1:41\n"
     "7|X:T W:T R:T B:T:? sequence_lens:T1:? initial_h:T:? initial_c:T:? P:T:?|Y:T:? Y_h:T:? "
     "Y_c:T:?|activation_alpha:6 activation_beta:6 activations:8 clip:1 direction:3:=forward "
     "hidden_size:2 input_forget:2:=0|T:0 T1:41\n"
     "14|X:T W:T R:T B:T:? sequence_lens:T1:? initial_h:T:? initial_c:T:? P:T:?|Y:T:? Y_h:T:? "
     "Y_c:T:?|activation_alpha:6 activation_beta:6 activations:8 clip:1 direction:3:=forward "
     "hidden_size:2 input_forget:2:=0 layout:2:=0|T:0 T1:41\n"
     "22|X:T W:T R:T B:T:? sequence_lens:T1:? initial_h:T:? initial_c:T:? P:T:?|Y:T:? Y_h:T:? "
     "Y_c:T:?|activation_alpha:6 activation_beta:6 activations:8 clip:1 direction:3:=forward "
     "hidden_size:2 input_forget:2:=0 layout:2:=0|T:3 T1:41\n"},
    {"", "LayerNormalization",
     "17|X:T Scale:T B:T:?|Y:T Mean:U:? InvStdDev:U:?|axis:2:=-1 "
     "epsilon:1:=9.999999747378752e-06 stash_type:2:=1|T:9 U:74\n"},
    {"", "LeakyRelu",
     "1|X:T|Y:T|alpha:1:=0.009999999776482582 consumed_inputs:7|T:0\n"
     "6|X:T|Y:T|alpha:1:=0.009999999776482582|T:0\n"
     "16|X:T|Y:T|alpha:1:=0.009999999776482582|T:3\n"},
    {"", "Less",
     "1|A:T B:T|C:T1|axis:2 broadcast:2:=0|T:0 T1:7\n"
     "7|A:T B:T|C:T1||T:0 T1:7\n"
     "9|A:T B:T|C:T1||T:1 T1:7\n"
     "13|A:T B:T|C:T1||T:2 T1:7\n"},
    {"", "LessOrEqual",
     "12|A:T B:T|C:T1||T:1 T1:7\n"
     "16|A:T B:T|C:T1||T:2 T1:7\n"},
    {"", "LinearAttention",
     "27|query:T key:T value:T past_state:S:? decay:T:? beta:T:?|output:T "
     "present_state:S|chunk_size:2:=64 kv_num_heads:2:! q_num_heads:2:! scale:1:=0.0 "
     "update_rule:3:=gated_delta|T:75 S:75\n"
     "29|query:T key:T value:T past_state:S:? decay:T:? beta:T:?|output:T present_state:S "
     "states:S:?|chunk_size:2:=64 kv_num_heads:2:! q_num_heads:2:! scale:1:=0.0 "
     "update_rule:3:=gated_delta v_num_heads:2:=0|T:75 S:75\n"},
    {"", "Log",
     "1|input:T|output:T|consumed_inputs:7|T:0\n"
     "6|input:T|output:T||T:0\n"
     "13|input:T|output:T||T:9\n"},
    {"", "Log1p",
     "29|input:T|output:T||T:3\n"},
    {"", "LogCumSumExp",
     "29|X:T|Y:T|axis:2:=0|T:76\n"},
    {"", "LogSoftmax",
     "1|input:T|output:T|axis:2:=1|T:0\n"
     "11|input:T|output:T|axis:2:=1|T:0\n"
     "13|input:T|output:T|axis:2:=-1|T:9\n"},
    {"", "Loop",
     "1|M:I:? cond:B:? v_initial:V:~1|v_final_and_scan_outputs:V:~1|body:5:!|V:28 I:6 B:7\n"
     "11|M:I:? cond:B:? v_initial:V:~0|v_final_and_scan_outputs:V:~1|body:5:!|V:28 I:6 B:7\n"
     "13|M:I:? cond:B:? v_initial:V:~0|v_final_and_scan_outputs:V:~1|body:5:!|V:66 I:6 B:7\n"
     "16|M:I:? cond:B:? v_initial:V:~0|v_final_and_scan_outputs:V:~1|body:5:!|V:67 I:6 B:7\n"
     "19|M:I:? cond:B:? v_initial:V:~0|v_final_and_scan_outputs:V:~1|body:5:!|V:68 I:6 B:7\n"
     "21|M:I:? cond:B:? v_initial:V:~0|v_final_and_scan_outputs:V:~1|body:5:!|V:69 I:6 B:7\n"
     "23|M:I:? cond:B:? v_initial:V:~0|v_final_and_scan_outputs:V:~1|body:5:!|V:70 I:6 B:7\n"
     "24|M:I:? cond:B:? v_initial:V:~0|v_final_and_scan_outputs:V:~1|body:5:!|V:71 I:6 B:7\n"
     "25|M:I:? cond:B:? v_initial:V:~0|v_final_and_scan_outputs:V:~1|body:5:!|V:72 I:6 B:7\n"},
    {"", "LpNormalization",
     "1|input:T|output:T|axis:2:=-1 p:2:=2|T:0\n"
     "22|input:T|output:T|axis:2:=-1 p:2:=2|T:3\n"},
    {"", "LpPool",
     "1|X:T|Y:T|auto_pad:3:=NOTSET kernel_shape:7 p:1:=2.0 pads:7 strides:7|T:0\n"
     "2|X:T|Y:T|auto_pad:3:=NOTSET kernel_shape:7:! p:2:=2 pads:7 strides:7|T:0\n"
     "11|X:T|Y:T|auto_pad:3:=NOTSET kernel_shape:7:! p:2:=2 pads:7 strides:7|T:0\n"
     "18|X:T|Y:T|auto_pad:3:=NOTSET ceil_mode:2:=0 dilations:7 kernel_shape:7:! p:2:=2 pads:7 "
     "strides:7|T:0\n"
     "22|X:T|Y:T|auto_pad:3:=NOTSET ceil_mode:2:=0 dilations:7 kernel_shape:7:! p:2:=2 pads:7 "
     "strides:7|T:3\n"},
    {"", "MatMul",
     "1|A:T B:T|Y:T||T:0\n"
     "9|A:T B:T|Y:T||T:57\n"
     "13|A:T B:T|Y:T||T:58\n"},
    {"", "MatMulInteger",
     "10|A:T1 B:T2 a_zero_point:T1:? b_zero_point:T2:?|Y:T3||T1:40 T2:40 T3:41\n"},
    {"", "Max",
     "1|data_0:T:*1|max:T|consumed_inputs:7|T:0\n"
     "6|data_0:T:*1|max:T||T:0\n"
     "8|data_0:T:*1|max:T||T:0\n"
     "12|data_0:T:*1|max:T||T:1\n"
     "13|data_0:T:*1|max:T||T:2\n"},
    {"", "MaxPool",
     "1|X:T|Y:T|auto_pad:3:=NOTSET kernel_shape:7:! pads:7 strides:7|T:0\n"
     "8|X:T|Y:T Indices:I:?|auto_pad:3:=NOTSET kernel_shape:7:! pads:7 storage_order:2:=0 "
     "strides:7|T:0 I:6\n"
     "10|X:T|Y:T Indices:I:?|auto_pad:3:=NOTSET ceil_mode:2:=0 dilations:7 kernel_shape:7:! "
     "pads:7 storage_order:2:=0 strides:7|T:0 I:6\n"
     "11|X:T|Y:T Indices:I:?|auto_pad:3:=NOTSET ceil_mode:2:=0 dilations:7 kernel_shape:7:! "
     "pads:7 storage_order:2:=0 strides:7|T:0 I:6\n"
     "12|X:T|Y:T Indices:I:?|auto_pad:3:=NOTSET ceil_mode:2:=0 dilations:7 kernel_shape:7:! "
     "pads:7 storage_order:2:=0 strides:7|T:77 I:6\n"
     "22|X:T|Y:T Indices:I:?|auto_pad:3:=NOTSET ceil_mode:2:=0 dilations:7 kernel_shape:7:! "
     "pads:7 storage_order:2:=0 strides:7|T:78 I:6\n"},
    {"", "MaxRoiPool",
     "1|X:T rois:T|Y:T|pooled_shape:7:! spatial_scale:1:=1.0|T:0\n"
     "22|X:T rois:T|Y:T|pooled_shape:7:! spatial_scale:1:=1.0|T:3\n"},
    {"", "MaxUnpool",
     "9|X:T1 I:T2 output_shape:T2:?|output:T1|kernel_shape:7:! pads:7 strides:7|T1:0 T2:6\n"
     "11|X:T1 I:T2 output_shape:T2:?|output:T1|kernel_shape:7:! pads:7 strides:7|T1:0 T2:6\n"
     "22|X:T1 I:T2 output_shape:T2:?|output:T1|kernel_shape:7:! pads:7 strides:7|T1:3 T2:6\n"},
    {"", "Mean",
     "1|data_0:T:*1|mean:T|consumed_inputs:7|T:0\n"
     "6|data_0:T:*1|mean:T||T:0\n"
     "8|data_0:T:*1|mean:T||T:0\n"
     "13|data_0:T:*1|mean:T||T:9\n"},
    {"", "MeanVarianceNormalization",
     "9|X:T|Y:T|axes:7:=0,2,3|T:0\n"
     "13|X:T|Y:T|axes:7:=0,2,3|T:9\n"
     "29|X:T|Y:T|axes:7:=0,2,3 epsilon:1:=9.999999717180685e-10|T:9\n"},
    {"", "MelWeightMatrix",
     "17|num_mel_bins:T1 dft_length:T1 sample_rate:T1 lower_edge_hertz:T2 "
     "upper_edge_hertz:T2|output:T3|output_datatype:2:=1|T1:14 T2:79 T3:2\n"},
    {"", "Min",
     "1|data_0:T:*1|min:T|consumed_inputs:7|T:0\n"
     "6|data_0:T:*1|min:T||T:0\n"
     "8|data_0:T:*1|min:T||T:0\n"
     "12|data_0:T:*1|min:T||T:1\n"
     "13|data_0:T:*1|min:T||T:2\n"},
    {"", "Mish",
     "18|X:T|Y:T||T:0\n"
     "22|X:T|Y:T||T:3\n"},
    {"", "Mod",
     "10|A:T B:T|C:T|fmod:2:=0|T:1\n"
     "13|A:T B:T|C:T|fmod:2:=0|T:2\n"
     "28|A:T B:T|C:T|fmod:2:=0|T:2\n"},
    {"", "Mul",
     "1|A:T B:T|C:T|axis:2 broadcast:2:=0 consumed_inputs:7|T:0\n"
     "6|A:T B:T|C:T|axis:2 broadcast:2:=0|T:4\n"
     "7|A:T B:T|C:T||T:4\n"
     "13|A:T B:T|C:T||T:5\n"
     "14|A:T B:T|C:T||T:2\n"},
    {"", "Multinomial",
     "7|input:T1|output:T2|dtype:2:=6 sample_size:2:=1 seed:1|T1:0 T2:14\n"
     "22|input:T1|output:T2|dtype:2:=6 sample_size:2:=1 seed:1|T1:3 T2:14\n"},
    {"", "Neg",
     "1|X:T|Y:T|consumed_inputs:7|T:0\n"
     "6|X:T|Y:T||T:80\n"
     "13|X:T|Y:T||T:81\n"},
    {"", "NegativeLogLikelihoodLoss",
     "12|input:T target:Tind weight:T:?|loss:T|ignore_index:2 reduction:3:=mean|T:0 Tind:14\n"
     "13|input:T target:Tind weight:T:?|loss:T|ignore_index:2 reduction:3:=mean|T:0 Tind:14\n"
     "22|input:T target:Tind weight:T:?|loss:T|ignore_index:2 reduction:3:=mean|T:3 Tind:14\n"},
    {"", "NonMaxSuppression",
     "10|boxes:tensor(float) scores:tensor(float) max_output_boxes_per_class:tensor(int64):? "
     "iou_threshold:tensor(float):? "
     "score_threshold:tensor(float):?|selected_indices:tensor(int64)|center_point_box:2:=0|\n"
     "11|boxes:tensor(float) scores:tensor(float) max_output_boxes_per_class:tensor(int64):? "
     "iou_threshold:tensor(float):? "
     "score_threshold:tensor(float):?|selected_indices:tensor(int64)|center_point_box:2:=0|\n"},
    {"", "NonZero",
     "9|X:T|Y:tensor(int64)||T:28\n"
     "13|X:T|Y:tensor(int64)||T:27\n"},
    {"", "Not",
     "1|X:T|Y:T||T:7\n"},
    {"", "OneHot",
     "9|indices:T1 depth:T2 values:T3|output:T3|axis:2:=-1|T1:1 T2:1 T3:28\n"
     "11|indices:T1 depth:T2 values:T3|output:T3|axis:2:=-1|T1:1 T2:1 T3:28\n"
     "28|indices:T1 depth:T2 values:T3|output:T3|axis:2:=-1|T1:1 T2:1 T3:27\n"},
    {"", "Optional",
     "15|input:V:?|output:O|type:13|V:66 O:82\n"
     "28|input:V:?|output:O|type:13|V:83 O:84\n"},
    {"", "OptionalGetElement",
     "15|input:O|output:V||O:82 V:66\n"
     "18|input:O|output:V||O:85 V:66\n"
     "28|input:O|output:V||O:86 V:83\n"},
    {"", "OptionalHasElement",
     "15|input:O|output:B||O:82 B:7\n"
     "18|input:O:?|output:B||O:85 B:7\n"
     "28|input:O:?|output:B||O:86 B:7\n"},
    {"", "Or",
     "1|A:T B:T|C:T1|axis:2 broadcast:2:=0|T:7 T1:7\n"
     "7|A:T B:T|C:T1||T:7 T1:7\n"},
    {"", "PRelu",
     "1|X:T slope:T|Y:T|consumed_inputs:7|T:0\n"
     "6|X:T slope:T|Y:T||T:0\n"
     "7|X:T slope:T|Y:T||T:0\n"
     "9|X:T slope:T|Y:T||T:57\n"
     "16|X:T slope:T|Y:T||T:87\n"},
    {"", "Pack",
     "29|X:T|Y:TStorage|axis:2:=-1 bits:2 group_size:2 output_type:2:=2 radix:2|T:52 "
     "TStorage:88\n"},
    {"", "Pad",
     "1|data:T|output:T|mode:3:=constant paddings:7:! value:1:=0.0|T:0\n"
     "2|data:T|output:T|mode:3:=constant pads:7:! value:1:=0.0|T:0\n"
     "11|data:T pads:tensor(int64) constant_value:T:?|output:T|mode:3:=constant|T:1\n"
     "13|data:T pads:tensor(int64) constant_value:T:?|output:T|mode:3:=constant|T:27\n"
     "18|data:T pads:tensor(int64) constant_value:T:? "
     "axes:Tind:?|output:T|mode:3:=constant|T:27 Tind:14\n"
     "19|data:T pads:tensor(int64) constant_value:T:? "
     "axes:Tind:?|output:T|mode:3:=constant|T:27 Tind:14\n"
     "21|data:T pads:tensor(int64) constant_value:T:? "
     "axes:Tind:?|output:T|mode:3:=constant|T:31 Tind:14\n"
     "23|data:T pads:tensor(int64) constant_value:T:? "
     "axes:Tind:?|output:T|mode:3:=constant|T:32 Tind:14\n"
     "24|data:T pads:tensor(int64) constant_value:T:? "
     "axes:Tind:?|output:T|mode:3:=constant|T:33 Tind:14\n"
     "25|data:T pads:tensor(int64) constant_value:T:? "
     "axes:Tind:?|output:T|mode:3:=constant|T:34 Tind:14\n"},
    {"", "Pow",
     "1|X:T Y:T|Z:T|axis:2 broadcast:2:=0|T:0\n"
     "7|X:T Y:T|Z:T||T:0\n"
     "12|X:T Y:T1|Z:T||T:89 T1:1\n"
     "13|X:T Y:T1|Z:T||T:90 T1:1\n"
     "15|X:T Y:T1|Z:T||T:90 T1:2\n"},
    {"", "QLinearConv",
     "10|x:T1 x_scale:tensor(float) x_zero_point:T1 w:T2 w_scale:tensor(float) w_zero_point:T2"
     " y_scale:tensor(float) y_zero_point:T3 B:T4:?|y:T3|auto_pad:3:=NOTSET dilations:7 "
     "group:2:=1 kernel_shape:7 pads:7 strides:7|T1:40 T2:40 T3:40 T4:41\n"},
    {"", "QLinearMatMul",
     "10|a:T1 a_scale:tensor(float) a_zero_point:T1 b:T2 b_scale:tensor(float) b_zero_point:T2"
     " y_scale:tensor(float) y_zero_point:T3|y:T3||T1:40 T2:40 T3:40\n"
     "21|a:T1 a_scale:TS a_zero_point:T1 b:T2 b_scale:TS b_zero_point:T2 y_scale:TS "
     "y_zero_point:T3|y:T3||TS:25 T1:91 T2:91 T3:91\n"},
    {"", "QuantizeLinear",
     "10|x:T1 y_scale:tensor(float) y_zero_point:T2:?|y:T2||T1:92 T2:40\n"
     "13|x:T1 y_scale:tensor(float) y_zero_point:T2:?|y:T2|axis:2:=1|T1:92 T2:40\n"
     "19|x:T1 y_scale:T1 y_zero_point:T2:?|y:T2|axis:2:=1 saturate:2:=1|T1:93 T2:91\n"
     "21|x:T1 y_scale:T1 y_zero_point:T2:?|y:T2|axis:2:=1 block_size:2:=0 output_dtype:2:=0 "
     "saturate:2:=1|T1:93 T2:94\n"
     "23|x:T1 y_scale:T2 y_zero_point:T3:?|y:T3|axis:2:=1 block_size:2:=0 output_dtype:2:=0 "
     "precision:2:=0 saturate:2:=1|T1:93 T2:93 T3:95\n"
     "24|x:T1 y_scale:T2 y_zero_point:T3:?|y:T3|axis:2:=1 block_size:2:=0 output_dtype:2:=0 "
     "precision:2:=0 saturate:2:=1|T1:93 T2:96 T3:95\n"
     "25|x:T1 y_scale:T2 y_zero_point:T3:?|y:T3|axis:2:=1 block_size:2:=0 output_dtype:2:=0 "
     "precision:2:=0 saturate:2:=1|T1:93 T2:96 T3:97\n"
     "28|x:T1 y_scale:T2 y_zero_point:T3:?|y:T3|axis:2:=1 block_size:2:=0 output_dtype:2:=0 "
     "precision:2:=0 saturate:2:=1|T1:93 T2:96 T3:98\n"},
    {"", "RMSNormalization",
     "23|X:T scale:V|Y:V|axis:2:=-1 epsilon:1:=9.999999747378752e-06 stash_type:2:=1|T:9 V:9\n"},
    {"", "RNN",
     "1|X:T W:T R:T B:T:? sequence_lens:T1:? initial_h:T:?|Y:T:? Y_h:T:?|activation_alpha:6 "
     "activation_beta:6 activations:8:=Tanh,Tanh clip:1 direction:3:=forward hidden_size:2 "
     "output_sequence:2:=0|T:0 T1:41\n"
     "7|X:T W:T R:T B:T:? sequence_lens:T1:? initial_h:T:?|Y:T:? Y_h:T:?|activation_alpha:6 "
     "activation_beta:6 activations:8:=Tanh,Tanh clip:1 direction:3:=forward hidden_size:2|T:0"
     " T1:41\n"
     "14|X:T W:T R:T B:T:? sequence_lens:T1:? initial_h:T:?|Y:T:? Y_h:T:?|activation_alpha:6 "
     "activation_beta:6 activations:8:=Tanh,Tanh clip:1 direction:3:=forward hidden_size:2 "
     "layout:2:=0|T:0 T1:41\n"
     "22|X:T W:T R:T B:T:? sequence_lens:T1:? initial_h:T:?|Y:T:? Y_h:T:?|activation_alpha:6 "
     "activation_beta:6 activations:8:=Tanh,Tanh clip:1 direction:3:=forward hidden_size:2 "
     "layout:2:=0|T:3 T1:41\n"},
    {"", "RandomNormal",
     "1||output:T|dtype:2:=1 mean:1:=0.0 scale:1:=1.0 seed:1 shape:7:!|T:0\n"
     "22||output:T|dtype:2:=1 mean:1:=0.0 scale:1:=1.0 seed:1 shape:7:!|T:3\n"},
    {"", "RandomNormalLike",
     "1|input:T1|output:T2|dtype:2 mean:1:=0.0 scale:1:=1.0 seed:1|T1:28 T2:0\n"
     "22|input:T1|output:T2|dtype:2 mean:1:=0.0 scale:1:=1.0 seed:1|T1:27 T2:3\n"},
    {"", "RandomUniform",
     "1||output:T|dtype:2:=1 high:1:=1.0 low:1:=0.0 seed:1 shape:7:!|T:0\n"
     "22||output:T|dtype:2:=1 high:1:=1.0 low:1:=0.0 seed:1 shape:7:!|T:3\n"},
    {"", "RandomUniformLike",
     "1|input:T1|output:T2|dtype:2 high:1:=1.0 low:1:=0.0 seed:1|T1:28 T2:0\n"
     "22|input:T1|output:T2|dtype:2 high:1:=1.0 low:1:=0.0 seed:1|T1:27 T2:3\n"},
    {"", "Range",
     "11|start:T limit:T delta:T|output:T||T:99\n"
     "27|start:T limit:T delta:T|output:T|stash_type:2:=1|T:100\n"},
    {"", "Reciprocal",
     "1|X:T|Y:T|consumed_inputs:7|T:0\n"
     "6|X:T|Y:T||T:0\n"
     "13|X:T|Y:T||T:9\n"},
    {"", "ReduceL1",
     "1|data:T|reduced:T|axes:7 keepdims:2:=1|T:4\n"
     "11|data:T|reduced:T|axes:7 keepdims:2:=1|T:4\n"
     "13|data:T|reduced:T|axes:7 keepdims:2:=1|T:5\n"
     "18|data:T axes:tensor(int64):?|reduced:T|keepdims:2:=1 noop_with_empty_axes:2:=0|T:5\n"},
    {"", "ReduceL2",
     "1|data:T|reduced:T|axes:7 keepdims:2:=1|T:4\n"
     "11|data:T|reduced:T|axes:7 keepdims:2:=1|T:4\n"
     "13|data:T|reduced:T|axes:7 keepdims:2:=1|T:5\n"
     "18|data:T axes:tensor(int64):?|reduced:T|keepdims:2:=1 noop_with_empty_axes:2:=0|T:5\n"},
    {"", "ReduceLogSum",
     "1|data:T|reduced:T|axes:7 keepdims:2:=1|T:4\n"
     "11|data:T|reduced:T|axes:7 keepdims:2:=1|T:4\n"
     "13|data:T|reduced:T|axes:7 keepdims:2:=1|T:5\n"
     "18|data:T axes:tensor(int64):?|reduced:T|keepdims:2:=1 noop_with_empty_axes:2:=0|T:5\n"
     "28|data:T axes:tensor(int64):?|reduced:T|keepdims:2:=1 noop_with_empty_axes:2:=0|T:3\n"},
    {"", "ReduceLogSumExp",
     "1|data:T|reduced:T|axes:7 keepdims:2:=1|T:4\n"
     "11|data:T|reduced:T|axes:7 keepdims:2:=1|T:4\n"
     "13|data:T|reduced:T|axes:7 keepdims:2:=1|T:5\n"
     "18|data:T axes:tensor(int64):?|reduced:T|keepdims:2:=1 noop_with_empty_axes:2:=0|T:5\n"
     "28|data:T axes:tensor(int64):?|reduced:T|keepdims:2:=1 noop_with_empty_axes:2:=0|T:3\n"},
    {"", "ReduceMax",
     "1|data:T|reduced:T|axes:7 keepdims:2:=1|T:4\n"
     "11|data:T|reduced:T|axes:7 keepdims:2:=1|T:4\n"
     "12|data:T|reduced:T|axes:7 keepdims:2:=1|T:101\n"
     "13|data:T|reduced:T|axes:7 keepdims:2:=1|T:102\n"
     "18|data:T axes:tensor(int64):?|reduced:T|keepdims:2:=1 noop_with_empty_axes:2:=0|T:102\n"
     "20|data:T axes:tensor(int64):?|reduced:T|keepdims:2:=1 noop_with_empty_axes:2:=0|T:103\n"},
    {"", "ReduceMean",
     "1|data:T|reduced:T|axes:7 keepdims:2:=1|T:4\n"
     "11|data:T|reduced:T|axes:7 keepdims:2:=1|T:4\n"
     "13|data:T|reduced:T|axes:7 keepdims:2:=1|T:5\n"
     "18|data:T axes:tensor(int64):?|reduced:T|keepdims:2:=1 noop_with_empty_axes:2:=0|T:5\n"},
    {"", "ReduceMin",
     "1|data:T|reduced:T|axes:7 keepdims:2:=1|T:4\n"
     "11|data:T|reduced:T|axes:7 keepdims:2:=1|T:4\n"
     "12|data:T|reduced:T|axes:7 keepdims:2:=1|T:101\n"
     "13|data:T|reduced:T|axes:7 keepdims:2:=1|T:102\n"
     "18|data:T axes:tensor(int64):?|reduced:T|keepdims:2:=1 noop_with_empty_axes:2:=0|T:102\n"
     "20|data:T axes:tensor(int64):?|reduced:T|keepdims:2:=1 noop_with_empty_axes:2:=0|T:103\n"},
    {"", "ReduceProd",
     "1|data:T|reduced:T|axes:7 keepdims:2:=1|T:4\n"
     "11|data:T|reduced:T|axes:7 keepdims:2:=1|T:4\n"
     "13|data:T|reduced:T|axes:7 keepdims:2:=1|T:5\n"
     "18|data:T axes:tensor(int64):?|reduced:T|keepdims:2:=1 noop_with_empty_axes:2:=0|T:5\n"},
    {"", "ReduceSum",
     "1|data:T|reduced:T|axes:7 keepdims:2:=1|T:4\n"
     "11|data:T|reduced:T|axes:7 keepdims:2:=1|T:4\n"
     "13|data:T axes:tensor(int64):?|reduced:T|keepdims:2:=1 noop_with_empty_axes:2:=0|T:5\n"},
    {"", "ReduceSumSquare",
     "1|data:T|reduced:T|axes:7 keepdims:2:=1|T:4\n"
     "11|data:T|reduced:T|axes:7 keepdims:2:=1|T:4\n"
     "13|data:T|reduced:T|axes:7 keepdims:2:=1|T:5\n"
     "18|data:T axes:tensor(int64):?|reduced:T|keepdims:2:=1 noop_with_empty_axes:2:=0|T:5\n"},
    {"", "RegexFullMatch",
     "20|X:T1|Y:T2|pattern:3|T1:104 T2:7\n"},
    {"", "Relu",
     "1|X:T|Y:T|consumed_inputs:7|T:0\n"
     "6|X:T|Y:T||T:0\n"
     "13|X:T|Y:T||T:9\n"
     "14|X:T|Y:T||T:81\n"},
    {"", "Reshape",
     "1|data:T|reshaped:T|consumed_inputs:7 shape:7|T:0\n"
     "5|data:T shape:tensor(int64)|reshaped:T||T:28\n"
     "13|data:T shape:tensor(int64)|reshaped:T||T:27\n"
     "14|data:T shape:tensor(int64)|reshaped:T|allowzero:2:=0|T:27\n"
     "19|data:T shape:tensor(int64)|reshaped:T|allowzero:2:=0|T:30\n"
     "21|data:T shape:tensor(int64)|reshaped:T|allowzero:2:=0|T:31\n"
     "23|data:T shape:tensor(int64)|reshaped:T|allowzero:2:=0|T:32\n"
     "24|data:T shape:tensor(int64)|reshaped:T|allowzero:2:=0|T:33\n"
     "25|data:T shape:tensor(int64)|reshaped:T|allowzero:2:=0|T:34\n"},
    {"", "Resize",
     "10|X:T scales:tensor(float)|Y:T|mode:3:=nearest|T:28\n"
     "11|X:T1 roi:T2 scales:tensor(float) "
     "sizes:tensor(int64):?|Y:T1|coordinate_transformation_mode:3:=half_pixel "
     "cubic_coeff_a:1:=-0.75 exclude_outside:2:=0 extrapolation_value:1:=0.0 mode:3:=nearest "
     "nearest_mode:3:=round_prefer_floor|T1:28 T2:0\n"
     "13|X:T1 roi:T2:? scales:tensor(float):? "
     "sizes:tensor(int64):?|Y:T1|coordinate_transformation_mode:3:=half_pixel "
     "cubic_coeff_a:1:=-0.75 exclude_outside:2:=0 extrapolation_value:1:=0.0 mode:3:=nearest "
     "nearest_mode:3:=round_prefer_floor|T1:27 T2:0\n"
     "18|X:T1 roi:T2:? scales:tensor(float):? sizes:tensor(int64):?|Y:T1|antialias:2:=0 axes:7"
     " coordinate_transformation_mode:3:=half_pixel cubic_coeff_a:1:=-0.75 "
     "exclude_outside:2:=0 extrapolation_value:1:=0.0 keep_aspect_ratio_policy:3:=stretch "
     "mode:3:=nearest nearest_mode:3:=round_prefer_floor|T1:27 T2:0\n"
     "19|X:T1 roi:T2:? scales:tensor(float):? sizes:tensor(int64):?|Y:T1|antialias:2:=0 axes:7"
     " coordinate_transformation_mode:3:=half_pixel cubic_coeff_a:1:=-0.75 "
     "exclude_outside:2:=0 extrapolation_value:1:=0.0 keep_aspect_ratio_policy:3:=stretch "
     "mode:3:=nearest nearest_mode:3:=round_prefer_floor|T1:27 T2:0\n"},
    {"", "ReverseSequence",
     "10|input:T sequence_lens:tensor(int64)|Y:T|batch_axis:2:=1 time_axis:2:=0|T:28\n"
     "28|input:T sequence_lens:tensor(int64)|Y:T|batch_axis:2:=1 time_axis:2:=0|T:27\n"},
    {"", "RoiAlign",
     "10|X:T1 rois:T1 batch_indices:T2|Y:T1|mode:3:=avg output_height:2:=1 output_width:2:=1 "
     "sampling_ratio:2:=0 spatial_scale:1:=1.0|T1:0 T2:6\n"
     "16|X:T1 rois:T1 batch_indices:T2|Y:T1|coordinate_transformation_mode:3:=half_pixel "
     "mode:3:=avg output_height:2:=1 output_width:2:=1 sampling_ratio:2:=0 "
     "spatial_scale:1:=1.0|T1:0 T2:6\n"
     "22|X:T1 rois:T1 batch_indices:T2|Y:T1|coordinate_transformation_mode:3:=half_pixel "
     "mode:3:=avg output_height:2:=1 output_width:2:=1 sampling_ratio:2:=0 "
     "spatial_scale:1:=1.0|T1:3 T2:6\n"},
    {"", "RotaryEmbedding",
     "23|X:T cos_cache:T sin_cache:T position_ids:M:?|Y:T|interleaved:2:=0 num_heads:2 "
     "rotary_embedding_dim:2:=0|T:25 M:6\n"},
    {"", "Round",
     "11|X:T|Y:T||T:0\n"
     "22|X:T|Y:T||T:3\n"},
    {"", "STFT",
     "17|signal:T1 frame_step:T2 window:T1:? frame_length:T2:?|output:T1|onesided:2:=1|T1:79 "
     "T2:14\n"},
    {"", "Scan",
     "8|sequence_lens:I:? "
     "initial_state_and_scan_inputs:V:~1|final_state_and_scan_outputs:V:~1|body:5:! "
     "directions:7 num_scan_inputs:2:!|I:6 V:28\n"
     "9|initial_state_and_scan_inputs:V:~1|final_state_and_scan_outputs:V:~1|body:5:! "
     "num_scan_inputs:2:! scan_input_axes:7 scan_input_directions:7 scan_output_axes:7 "
     "scan_output_directions:7|V:28\n"
     "11|initial_state_and_scan_inputs:V:~1|final_state_and_scan_outputs:V:~1|body:5:! "
     "num_scan_inputs:2:! scan_input_axes:7 scan_input_directions:7 scan_output_axes:7 "
     "scan_output_directions:7|V:28\n"
     "16|initial_state_and_scan_inputs:V:~1|final_state_and_scan_outputs:V:~1|body:5:! "
     "num_scan_inputs:2:! scan_input_axes:7 scan_input_directions:7 scan_output_axes:7 "
     "scan_output_directions:7|V:27\n"
     "19|initial_state_and_scan_inputs:V:~1|final_state_and_scan_outputs:V:~1|body:5:! "
     "num_scan_inputs:2:! scan_input_axes:7 scan_input_directions:7 scan_output_axes:7 "
     "scan_output_directions:7|V:30\n"
     "21|initial_state_and_scan_inputs:V:~1|final_state_and_scan_outputs:V:~1|body:5:! "
     "num_scan_inputs:2:! scan_input_axes:7 scan_input_directions:7 scan_output_axes:7 "
     "scan_output_directions:7|V:31\n"
     "23|initial_state_and_scan_inputs:V:~1|final_state_and_scan_outputs:V:~1|body:5:! "
     "num_scan_inputs:2:! scan_input_axes:7 scan_input_directions:7 scan_output_axes:7 "
     "scan_output_directions:7|V:32\n"
     "24|initial_state_and_scan_inputs:V:~1|final_state_and_scan_outputs:V:~1|body:5:! "
     "num_scan_inputs:2:! scan_input_axes:7 scan_input_directions:7 scan_output_axes:7 "
     "scan_output_directions:7|V:33\n"
     "25|initial_state_and_scan_inputs:V:~1|final_state_and_scan_outputs:V:~1|body:5:! "
     "num_scan_inputs:2:! scan_input_axes:7 scan_input_directions:7 scan_output_axes:7 "
     "scan_output_directions:7|V:34\n"},
    {"", "Scatter",
     "9|data:T indices:Tind updates:T|output:T|axis:2:=0|T:28 Tind:14\n"
     "11!|data:T indices:Tind updates:T|output:T|axis:2:=0|T:28 Tind:14\n"},
    {"", "ScatterElements",
     "11|data:T indices:Tind updates:T|output:T|axis:2:=0|T:28 Tind:14\n"
     "13|data:T indices:Tind updates:T|output:T|axis:2:=0|T:27 Tind:14\n"
     "16|data:T indices:Tind updates:T|output:T|axis:2:=0 reduction:3:=none|T:27 Tind:14\n"
     "18|data:T indices:Tind updates:T|output:T|axis:2:=0 reduction:3:=none|T:27 Tind:14\n"
     "29|data:T indices:Tind updates:T|output:T|axis:2:=0 reduction:3:=none|T:27 Tind:14\n"},
    {"", "ScatterND",
     "11|data:T indices:tensor(int64) updates:T|output:T||T:28\n"
     "13|data:T indices:tensor(int64) updates:T|output:T||T:27\n"
     "16|data:T indices:tensor(int64) updates:T|output:T|reduction:3:=none|T:27\n"
     "18|data:T indices:tensor(int64) updates:T|output:T|reduction:3:=none|T:27\n"
     "29|data:T indices:Tind updates:T|output:T|reduction:3:=none|T:27 Tind:14\n"},
    {"", "Selu",
     "1|X:T|Y:T|alpha:1:=1.673200011253357 consumed_inputs:7 gamma:1:=1.0506999492645264|T:0\n"
     "6|X:T|Y:T|alpha:1:=1.6732631921768188 gamma:1:=1.0507010221481323|T:0\n"
     "22|X:T|Y:T|alpha:1:=1.6732631921768188 gamma:1:=1.0507010221481323|T:3\n"},
    {"", "SequenceAt",
     "11|input_sequence:S position:I|tensor:T||S:29 T:28 I:14\n"},
    {"", "SequenceConstruct",
     "11|inputs:T:*1|output_sequence:S||T:28 S:29\n"},
    {"", "SequenceEmpty",
     "11||output:S|dtype:2|S:29\n"},
    {"", "SequenceErase",
     "11|input_sequence:S position:I:?|output_sequence:S||S:29 I:14\n"},
    {"", "SequenceInsert",
     "11|input_sequence:S tensor:T position:I:?|output_sequence:S||T:28 S:29 I:14\n"},
    {"", "SequenceLength",
     "11|input_sequence:S|length:I||S:29 I:6\n"},
    {"", "SequenceMap",
     "17|input_sequence:S additional_inputs:V:~0|out_sequence:S:~1|body:5:!|S:29 V:66\n"},
    {"", "Shape",
     "1|data:T|shape:T1||T:28 T1:6\n"
     "13|data:T|shape:T1||T:27 T1:6\n"
     "15|data:T|shape:T1|end:2 start:2:=0|T:27 T1:6\n"
     "19|data:T|shape:T1|end:2 start:2:=0|T:30 T1:6\n"
     "21|data:T|shape:T1|end:2 start:2:=0|T:31 T1:6\n"
     "23|data:T|shape:T1|end:2 start:2:=0|T:32 T1:6\n"
     "24|data:T|shape:T1|end:2 start:2:=0|T:33 T1:6\n"
     "25|data:T|shape:T1|end:2 start:2:=0|T:34 T1:6\n"},
    {"", "Shrink",
     "9|input:T|output:T|bias:1:=0.0 lambd:1:=0.5|T:1\n"},
    {"", "Sigmoid",
     "1|X:T|Y:T|consumed_inputs:7|T:0\n"
     "6|X:T|Y:T||T:0\n"
     "13|X:T|Y:T||T:9\n"},
    {"", "Sign",
     "9|input:T|output:T||T:1\n"
     "13|input:T|output:T||T:2\n"},
    {"", "Sin",
     "7|input:T|output:T||T:0\n"
     "22|input:T|output:T||T:3\n"},
    {"", "Sinh",
     "9|input:T|output:T||T:0\n"
     "22|input:T|output:T||T:3\n"},
    {"", "Size",
     "1|data:T|size:T1||T:28 T1:6\n"
     "13|data:T|size:T1||T:27 T1:6\n"
     "19|data:T|size:T1||T:30 T1:6\n"
     "21|data:T|size:T1||T:31 T1:6\n"
     "23|data:T|size:T1||T:32 T1:6\n"
     "24|data:T|size:T1||T:33 T1:6\n"
     "25|data:T|size:T1||T:34 T1:6\n"},
    {"", "Slice",
     "1|data:T|output:T|axes:7 ends:7:! starts:7:!|T:28\n"
     "10|data:T starts:Tind ends:Tind axes:Tind:? steps:Tind:?|output:T||T:28 Tind:14\n"
     "11|data:T starts:Tind ends:Tind axes:Tind:? steps:Tind:?|output:T||T:28 Tind:14\n"
     "13|data:T starts:Tind ends:Tind axes:Tind:? steps:Tind:?|output:T||T:27 Tind:14\n"},
    {"", "Softmax",
     "1|input:T|output:T|axis:2:=1|T:0\n"
     "11|input:T|output:T|axis:2:=1|T:0\n"
     "13|input:T|output:T|axis:2:=-1|T:9\n"},
    {"", "SoftmaxCrossEntropyLoss",
     "12|scores:T labels:Tind weights:T:?|output:T log_prob:T:?|ignore_index:2 "
     "reduction:3:=mean|T:0 Tind:14\n"
     "13|scores:T labels:Tind weights:T:?|output:T log_prob:T:?|ignore_index:2 "
     "reduction:3:=mean|T:9 Tind:14\n"},
    {"", "Softplus",
     "1|X:T|Y:T||T:0\n"
     "22|X:T|Y:T||T:3\n"},
    {"", "Softsign",
     "1|input:T|output:T||T:0\n"
     "22|input:T|output:T||T:3\n"},
    {"", "SpaceToDepth",
     "1|input:T|output:T|blocksize:2:!|T:28\n"
     "13|input:T|output:T|blocksize:2:!|T:27\n"
     "28|input:T|output:T|blocksize:2:! mode:3:=DCR|T:27\n"},
    {"", "Split",
     "1|input:T split:T:?|outputs...:T:*1|axis:2 split:7|T:0\n"
     "2|input:T|outputs:T:*1|axis:2:=0 split:7|T:28\n"
     "11|input:T|outputs:T:*1|axis:2:=0 split:7|T:28\n"
     "13|input:T split:tensor(int64):?|outputs:T:*1|axis:2:=0|T:27\n"
     "18|input:T split:tensor(int64):?|outputs:T:*1|axis:2:=0 num_outputs:2|T:27\n"},
    {"", "SplitToSequence",
     "11|input:T split:I:?|output_sequence:S|axis:2:=0 keepdims:2:=1|T:28 I:14 S:29\n"
     "24|input:T split:I:?|output_sequence:S|axis:2:=0 keepdims:2:=1|T:27 I:14 S:105\n"},
    {"", "Sqrt",
     "1|X:T|Y:T|consumed_inputs:7|T:0\n"
     "6|X:T|Y:T||T:0\n"
     "13|X:T|Y:T||T:9\n"},
    {"", "Squeeze",
     "1|data:T|squeezed:T|axes:7|T:28\n"
     "11|data:T|squeezed:T|axes:7|T:28\n"
     "13|data:T axes:tensor(int64):?|squeezed:T||T:27\n"
     "21|data:T axes:tensor(int64):?|squeezed:T||T:31\n"
     "23|data:T axes:tensor(int64):?|squeezed:T||T:32\n"
     "24|data:T axes:tensor(int64):?|squeezed:T||T:33\n"
     "25|data:T axes:tensor(int64):?|squeezed:T||T:34\n"},
    {"", "StringConcat",
     "20|X:T Y:T|Z:T||T:104\n"},
    {"", "StringNormalizer",
     "10|X:tensor(string)|Y:tensor(string)|case_change_action:3:=NONE is_case_sensitive:2:=0 "
     "locale:3 stopwords:8|\n"},
    {"", "StringSplit",
     "20|X:T1|Y:T2 Z:T3|delimiter:3 maxsplit:2|T1:104 T2:104 T3:6\n"},
    {"", "Sub",
     "1|A:T B:T|C:T|axis:2 broadcast:2:=0 consumed_inputs:7|T:0\n"
     "6|A:T B:T|C:T|axis:2 broadcast:2:=0|T:4\n"
     "7|A:T B:T|C:T||T:4\n"
     "13|A:T B:T|C:T||T:5\n"
     "14|A:T B:T|C:T||T:2\n"},
    {"", "Sum",
     "1|data_0:T:*1|sum:T|consumed_inputs:7|T:0\n"
     "6|data_0:T:*1|sum:T||T:0\n"
     "8|data_0:T:*1|sum:T||T:0\n"
     "13|data_0:T:*1|sum:T||T:9\n"},
    {"", "SwiGLU",
     "28|A:T B:T|Y:T|alpha:1:=1.0|T:3\n"},
    {"", "Swish",
     "24|X:T|Y:T|alpha:1:=1.0|T:106\n"},
    {"", "Tan",
     "7|input:T|output:T||T:0\n"
     "22|input:T|output:T||T:3\n"},
    {"", "Tanh",
     "1|input:T|output:T|consumed_inputs:7|T:0\n"
     "6|input:T|output:T||T:0\n"
     "13|input:T|output:T||T:3\n"},
    {"", "TensorScatter",
     "24|past_cache:T update:T write_indices:tensor(int64):?|present_cache:T|axis:2:=-2 "
     "mode:3:=linear|T:33\n"},
    {"", "TfIdfVectorizer",
     "9|X:T|Y:T1|max_gram_length:2:! max_skip_count:2:! min_gram_length:2:! mode:3:! "
     "ngram_counts:7:! ngram_indexes:7:! pool_int64s:7 pool_strings:8 weights:6|T:107 T1:26\n"},
    {"", "ThresholdedRelu",
     "10|X:T|Y:T|alpha:1:=1.0|T:0\n"
     "22|X:T|Y:T|alpha:1:=1.0|T:3\n"},
    {"", "Tile",
     "1|input:T tiles:T axis:T|output:T||T:0 T1:6\n"
     "6|input:T repeats:T1|output:T||T:28 T1:6\n"
     "13|input:T repeats:T1|output:T||T:27 T1:6\n"},
    {"", "TopK",
     "1|X:T|Values:T Indices:I|axis:2:=-1 k:2:!|T:0 I:6\n"
     "10|X:T K:tensor(int64)|Values:T Indices:I|axis:2:=-1|T:0 I:6\n"
     "11|X:T K:tensor(int64)|Values:T Indices:I|axis:2:=-1 largest:2:=1 sorted:2:=1|T:1 I:6\n"
     "24|X:T K:tensor(int64)|Values:T Indices:I|axis:2:=-1 largest:2:=1 sorted:2:=1|T:2 I:6\n"},
    {"", "Transpose",
     "1|data:T|transposed:T|perm:7|T:28\n"
     "13|data:T|transposed:T|perm:7|T:27\n"
     "21|data:T|transposed:T|perm:7|T:31\n"
     "23|data:T|transposed:T|perm:7|T:32\n"
     "24|data:T|transposed:T|perm:7|T:33\n"
     "25|data:T|transposed:T|perm:7|T:34\n"},
    {"", "Trilu",
     "14|input:T k:tensor(int64):?|output:T|upper:2:=1|T:27\n"},
    {"", "Unique",
     "11|X:T|Y:T indices:tensor(int64):? inverse_indices:tensor(int64):? "
     "counts:tensor(int64):?|axis:2 sorted:2:=1|T:28\n"
     "28|X:T|Y:T indices:tensor(int64):? inverse_indices:tensor(int64):? "
     "counts:tensor(int64):?|axis:2 sorted:2:=1|T:27\n"},
    {"", "Unpack",
     "29|X:TStorage count:tensor(int64)|Y:T|axis:2:=-1 bits:2 group_size:2 radix:2|T:52 "
     "TStorage:88\n"},
    {"", "Unsqueeze",
     "1|data:T|expanded:T|axes:7:!|T:28\n"
     "11|data:T|expanded:T|axes:7:!|T:28\n"
     "13|data:T axes:tensor(int64)|expanded:T||T:27\n"
     "21|data:T axes:tensor(int64)|expanded:T||T:31\n"
     "23|data:T axes:tensor(int64)|expanded:T||T:32\n"
     "24|data:T axes:tensor(int64)|expanded:T||T:33\n"
     "25|data:T axes:tensor(int64)|expanded:T||T:34\n"},
    {"", "Upsample",
     "1|X:T|Y:T|height_scale:1:! mode:3:=nearest width_scale:1:!|T:108\n"
     "7|X:T|Y:T|mode:3:=nearest scales:6:!|T:28\n"
     "9|X:T scales:tensor(float)|Y:T|mode:3:=nearest|T:28\n"
     "10!|X:T scales:tensor(float)|Y:T|mode:3:=nearest|T:28\n"},
    {"", "Where",
     "9|condition:B X:T Y:T|output:T||B:7 T:28\n"
     "16|condition:B X:T Y:T|output:T||B:7 T:27\n"},
    {"", "Xor",
     "1|A:T B:T|C:T1|axis:2 broadcast:2:=0|T:7 T1:7\n"
     "7|A:T B:T|C:T1||T:7 T1:7\n"},
    {"ai.onnx.ml", "ArrayFeatureExtractor",
     "1|X:T Y:tensor(int64)|Z:T||T:109\n"},
    {"ai.onnx.ml", "Binarizer",
     "1|X:T|Y:T|threshold:1:=0.0|T:110\n"},
    {"ai.onnx.ml", "CastMap",
     "1|X:T1|Y:T2|cast_to:3:=TO_FLOAT map_form:3:=DENSE max_map:2:=1|T1:111 T2:112\n"},
    {"ai.onnx.ml", "CategoryMapper",
     "1|X:T1|Y:T2|cats_int64s:7 cats_strings:8 default_int64:2:=-1 "
     "default_string:3:=_Unused|T1:113 T2:113\n"},
    {"ai.onnx.ml", "DictVectorizer",
     "1|X:T1|Y:T2|int64_vocabulary:7 string_vocabulary:8|T1:114 T2:115\n"},
    {"ai.onnx.ml", "FeatureVectorizer",
     "1|X:T1:*1|Y:tensor(float)|inputdimensions:7|T1:116\n"},
    {"ai.onnx.ml", "Imputer",
     "1|X:T|Y:T|imputed_value_floats:6 imputed_value_int64s:7 replaced_value_float:1:=0.0 "
     "replaced_value_int64:2:=0|T:110\n"},
    {"ai.onnx.ml", "LabelEncoder",
     "1|X:T1|Y:T2|classes_strings:8 default_int64:2:=-1 default_string:3:=_Unused|T1:113 "
     "T2:113\n"
     "2|X:T1|Y:T2|default_float:1:=-0.0 default_int64:2:=-1 default_string:3:=_Unused "
     "keys_floats:6 keys_int64s:7 keys_strings:8 values_floats:6 values_int64s:7 "
     "values_strings:8|T1:117 T2:117\n"
     "4|X:T1|Y:T2|default_float:1:=-0.0 default_int64:2:=-1 default_string:3:=_Unused "
     "default_tensor:4 keys_floats:6 keys_int64s:7 keys_strings:8 keys_tensor:4 "
     "values_floats:6 values_int64s:7 values_strings:8 values_tensor:4|T1:118 T2:118\n"},
    {"ai.onnx.ml", "LinearClassifier",
     "1|X:T1|Y:T2 Z:tensor(float)|classlabels_ints:7 classlabels_strings:8 coefficients:6:! "
     "intercepts:6 multi_class:2:=0 post_transform:3:=NONE|T1:110 T2:113\n"},
    {"ai.onnx.ml", "LinearRegressor",
     "1|X:T|Y:tensor(float)|coefficients:6 intercepts:6 post_transform:3:=NONE "
     "targets:2:=1|T:110\n"},
    {"ai.onnx.ml", "Normalizer",
     "1|X:T|Y:tensor(float)|norm:3:=MAX|T:110\n"},
    {"ai.onnx.ml", "OneHotEncoder",
     "1|X:T|Y:tensor(float)|cats_int64s:7 cats_strings:8 zeros:2:=1|T:119\n"},
    {"ai.onnx.ml", "SVMClassifier",
     "1|X:T1|Y:T2 Z:tensor(float)|classlabels_ints:7 classlabels_strings:8 coefficients:6 "
     "kernel_params:6 kernel_type:3:=LINEAR post_transform:3:=NONE prob_a:6 prob_b:6 rho:6 "
     "support_vectors:6 vectors_per_class:7|T1:110 T2:113\n"},
    {"ai.onnx.ml", "SVMRegressor",
     "1|X:T|Y:tensor(float)|coefficients:6 kernel_params:6 kernel_type:3:=LINEAR "
     "n_supports:2:=0 one_class:2:=0 post_transform:3:=NONE rho:6 support_vectors:6|T:110\n"},
    {"ai.onnx.ml", "Scaler",
     "1|X:T|Y:tensor(float)|offset:6 scale:6|T:110\n"},
    {"ai.onnx.ml", "TreeEnsemble",
     "5|X:T|Y:T|aggregate_function:2:=1 leaf_targetids:7:! leaf_weights:4:! "
     "membership_values:4 n_targets:2 nodes_falseleafs:7:! nodes_falsenodeids:7:! "
     "nodes_featureids:7:! nodes_hitrates:4 nodes_missing_value_tracks_true:7 nodes_modes:4:! "
     "nodes_splits:4:! nodes_trueleafs:7:! nodes_truenodeids:7:! post_transform:2:=0 "
     "tree_roots:7:!|T:120\n"},
    {"ai.onnx.ml", "TreeEnsembleClassifier",
     "1|X:T1|Y:T2 Z:tensor(float)|base_values:6 class_ids:7 class_nodeids:7 class_treeids:7 "
     "class_weights:6 classlabels_int64s:7 classlabels_strings:8 nodes_falsenodeids:7 "
     "nodes_featureids:7 nodes_hitrates:6 nodes_missing_value_tracks_true:7 nodes_modes:8 "
     "nodes_nodeids:7 nodes_treeids:7 nodes_truenodeids:7 nodes_values:6 "
     "post_transform:3:=NONE|T1:110 T2:113\n"
     "3|X:T1|Y:T2 Z:tensor(float)|base_values:6 base_values_as_tensor:4 class_ids:7 "
     "class_nodeids:7 class_treeids:7 class_weights:6 class_weights_as_tensor:4 "
     "classlabels_int64s:7 classlabels_strings:8 nodes_falsenodeids:7 nodes_featureids:7 "
     "nodes_hitrates:6 nodes_hitrates_as_tensor:4 nodes_missing_value_tracks_true:7 "
     "nodes_modes:8 nodes_nodeids:7 nodes_treeids:7 nodes_truenodeids:7 nodes_values:6 "
     "nodes_values_as_tensor:4 post_transform:3:=NONE|T1:110 T2:113\n"
     "5!|X:T1|Y:T2 Z:tensor(float)|base_values:6 base_values_as_tensor:4 class_ids:7 "
     "class_nodeids:7 class_treeids:7 class_weights:6 class_weights_as_tensor:4 "
     "classlabels_int64s:7 classlabels_strings:8 nodes_falsenodeids:7 nodes_featureids:7 "
     "nodes_hitrates:6 nodes_hitrates_as_tensor:4 nodes_missing_value_tracks_true:7 "
     "nodes_modes:8 nodes_nodeids:7 nodes_treeids:7 nodes_truenodeids:7 nodes_values:6 "
     "nodes_values_as_tensor:4 post_transform:3:=NONE|T1:110 T2:113\n"},
    {"ai.onnx.ml", "TreeEnsembleRegressor",
     "1|X:T|Y:tensor(float)|aggregate_function:3:=SUM base_values:6 n_targets:2 "
     "nodes_falsenodeids:7 nodes_featureids:7 nodes_hitrates:6 "
     "nodes_missing_value_tracks_true:7 nodes_modes:8 nodes_nodeids:7 nodes_treeids:7 "
     "nodes_truenodeids:7 nodes_values:6 post_transform:3:=NONE target_ids:7 target_nodeids:7 "
     "target_treeids:7 target_weights:6|T:110\n"
     "3|X:T|Y:tensor(float)|aggregate_function:3:=SUM base_values:6 base_values_as_tensor:4 "
     "n_targets:2 nodes_falsenodeids:7 nodes_featureids:7 nodes_hitrates:6 "
     "nodes_hitrates_as_tensor:4 nodes_missing_value_tracks_true:7 nodes_modes:8 "
     "nodes_nodeids:7 nodes_treeids:7 nodes_truenodeids:7 nodes_values:6 "
     "nodes_values_as_tensor:4 post_transform:3:=NONE target_ids:7 target_nodeids:7 "
     "target_treeids:7 target_weights:6 target_weights_as_tensor:4|T:110\n"
     "5!|X:T|Y:tensor(float)|aggregate_function:3:=SUM base_values:6 base_values_as_tensor:4 "
     "n_targets:2 nodes_falsenodeids:7 nodes_featureids:7 nodes_hitrates:6 "
     "nodes_hitrates_as_tensor:4 nodes_missing_value_tracks_true:7 nodes_modes:8 "
     "nodes_nodeids:7 nodes_treeids:7 nodes_truenodeids:7 nodes_values:6 "
     "nodes_values_as_tensor:4 post_transform:3:=NONE target_ids:7 target_nodeids:7 "
     "target_treeids:7 target_weights:6 target_weights_as_tensor:4|T:110\n"},
    {"ai.onnx.ml", "ZipMap",
     "1|X:tensor(float)|Z:T|classlabels_int64s:7 classlabels_strings:8|T:121\n"},
    {"ai.onnx.preview", "FlexAttention",
     "1|Q:T1 K:T1 V:T1|Y:T1|prob_mod:5 scale:1 score_mod:5 softmax_precision:2|T1:3\n"},
    {"ai.onnx.preview.training", "Adagrad",
     "1|R:T1 T:T2 inputs:T3:~1|outputs:T3:~1|decay_factor:1:=0.0 "
     "epsilon:1:=9.999999974752427e-07 norm_coefficient:1:=0.0|T1:73 T2:6 T3:73\n"},
    {"ai.onnx.preview.training", "Adam",
     "1|R:T1 T:T2 inputs:T3:~1|outputs:T3:~1|alpha:1:=0.8999999761581421 "
     "beta:1:=0.9990000128746033 epsilon:1:=9.999999974752427e-07 norm_coefficient:1:=0.0 "
     "norm_coefficient_post:1:=0.0|T1:73 T2:6 T3:73\n"},
    {"ai.onnx.preview.training", "Gradient",
     "1|Inputs:T1:~1|Outputs:T2:~1|xs:8:! y:3:! zs:8|T1:28 T2:0\n"},
    {"ai.onnx.preview.training", "Momentum",
     "1|R:T1 T:T2 inputs:T3:~1|outputs:T3:~1|alpha:1:! beta:1:! mode:3:! "
     "norm_coefficient:1:!|T1:73 T2:6 T3:73\n"},
};

constexpr TypeSetRow kTypeSetRows[] = {
    {  // 0
     "tensor(float16);tensor(float);tensor(double)\n"},
    {  // 1
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(float16);tensor(float);tensor(double)\n"},
    {  // 2
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(float16);tensor(float);tensor(double);tensor(bfloat16)\n"},
    {  // 3
     "tensor(bfloat16);tensor(float16);tensor(float);tensor(double)\n"},
    {  // 4
     "tensor(uint32);tensor(uint64);tensor(int32);tensor(int64);tensor(float16);tensor(float);"
     "tensor(double)\n"},
    {  // 5
     "tensor(uint32);tensor(uint64);tensor(int32);tensor(int64);tensor(float16);tensor(float);"
     "tensor(double);tensor(bfloat16)\n"},
    {  // 6
     "tensor(int64)\n"},
    {  // 7
     "tensor(bool)\n"},
    {  // 8
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(bool)\n"},
    {  // 9
     "tensor(float16);tensor(float);tensor(double);tensor(bfloat16)\n"},
    {  // 10
     "tensor(float16);tensor(float);tensor(double);tensor(bfloat16);tensor(uint8);tensor(uint1"
     "6);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);tensor(int32);tensor(int64);"
     "tensor(bool)\n"},
    {  // 11
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(bool);tensor(complex64);tensor(complex128);tensor(float8e4m3fn);tensor(float8e4m3"
     "fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4);tensor(float4"
     "e2m1);tensor(float8e8m0);tensor(uint2);tensor(int2)\n"},
    {  // 12
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64)\n"},
    {  // 13
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64)\n"},
    {  // 14
     "tensor(int32);tensor(int64)\n"},
    {  // 15
     "tensor(float16);tensor(float);tensor(double);tensor(int8);tensor(int16);tensor(int32);te"
     "nsor(int64);tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(bool)\n"},
    {  // 16
     "tensor(float16);tensor(float);tensor(double);tensor(int8);tensor(int16);tensor(int32);te"
     "nsor(int64);tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(bool);tens"
     "or(string)\n"},
    {  // 17
     "tensor(float16);tensor(float);tensor(double);tensor(int8);tensor(int16);tensor(int32);te"
     "nsor(int64);tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(bool);tens"
     "or(string);tensor(bfloat16)\n"},
    {  // 18
     "tensor(float16);tensor(float);tensor(double);tensor(int8);tensor(int16);tensor(int32);te"
     "nsor(int64);tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(bool);tens"
     "or(string);tensor(bfloat16);tensor(float8e4m3fn);tensor(float8e4m3fnuz);tensor(float8e5m"
     "2);tensor(float8e5m2fnuz)\n"},
    {  // 19
     "tensor(float16);tensor(float);tensor(double);tensor(int8);tensor(int16);tensor(int32);te"
     "nsor(int64);tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(bool);tens"
     "or(string);tensor(bfloat16);tensor(float8e4m3fn);tensor(float8e4m3fnuz);tensor(float8e5m"
     "2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4)\n"},
    {  // 20
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(float8e4m3fn);tensor(float8e4m3fnuz);tensor(float8e5m"
     "2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4);tensor(float4e2m1)\n"},
    {  // 21
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(float8e4m3fn);tensor(float8e4m3fnuz);tensor(float8e5m"
     "2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4);tensor(float4e2m1);tensor(float8e8m"
     "0)\n"},
    {  // 22
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(float8e4m3fn);tensor(float8e4m3fnuz);tensor(float8e5m"
     "2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4);tensor(float4e2m1);tensor(float8e8m"
     "0);tensor(uint2);tensor(int2)\n"},
    {  // 23
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(float8e4m3fn);tensor(float8e4m3fnuz);tensor(float8e5m"
     "2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4);tensor(float4e2m1);tensor(float8e8m"
     "0);tensor(uint2);tensor(int2);tensor(float6e2m3);tensor(float6e3m2)\n"},
    {  // 24
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(float8e4m3fn);tensor(float8e4m3fnuz);tensor(float8e5m"
     "2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4)\n"},
    {  // 25
     "tensor(float);tensor(float16);tensor(bfloat16)\n"},
    {  // 26
     "tensor(float)\n"},
    {  // 27
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(complex64);tensor(complex128)\n"},
    {  // 28
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(float16);tensor(float);tensor(double);tensor(string);te"
     "nsor(bool);tensor(complex64);tensor(complex128)\n"},
    {  // 29
     "seq(tensor(uint8));seq(tensor(uint16));seq(tensor(uint32));seq(tensor(uint64));seq(tenso"
     "r(int8));seq(tensor(int16));seq(tensor(int32));seq(tensor(int64));seq(tensor(float16));s"
     "eq(tensor(float));seq(tensor(double));seq(tensor(string));seq(tensor(bool));seq(tensor(c"
     "omplex64));seq(tensor(complex128))\n"},
    {  // 30
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(complex64);tensor(complex128);tensor(float8e4m3fn);te"
     "nsor(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz)\n"},
    {  // 31
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(complex64);tensor(complex128);tensor(float8e4m3fn);te"
     "nsor(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4"
     ")\n"},
    {  // 32
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(complex64);tensor(complex128);tensor(float8e4m3fn);te"
     "nsor(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4"
     ");tensor(float4e2m1)\n"},
    {  // 33
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(complex64);tensor(complex128);tensor(float8e4m3fn);te"
     "nsor(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4"
     ");tensor(float4e2m1);tensor(float8e8m0)\n"},
    {  // 34
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(complex64);tensor(complex128);tensor(float8e4m3fn);te"
     "nsor(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4"
     ");tensor(float4e2m1);tensor(float8e8m0);tensor(uint2);tensor(int2)\n"},
    {  // 35
     "tensor(float16);tensor(float);tensor(double);tensor(int8);tensor(int16);tensor(int32);te"
     "nsor(int64);tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(bool);tens"
     "or(bfloat16);tensor(float8e4m3fn);tensor(float8e4m3fnuz);tensor(float8e5m2);tensor(float"
     "8e5m2fnuz)\n"},
    {  // 36
     "tensor(float16);tensor(float);tensor(double);tensor(int8);tensor(int16);tensor(int32);te"
     "nsor(int64);tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(uint4);ten"
     "sor(int4);tensor(bool);tensor(bfloat16);tensor(float8e4m3fn);tensor(float8e4m3fnuz);tens"
     "or(float8e5m2);tensor(float8e5m2fnuz)\n"},
    {  // 37
     "tensor(float16);tensor(float);tensor(double);tensor(int8);tensor(int16);tensor(int32);te"
     "nsor(int64);tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(uint4);ten"
     "sor(int4);tensor(bool);tensor(bfloat16);tensor(float8e4m3fn);tensor(float8e4m3fnuz);tens"
     "or(float8e5m2);tensor(float8e5m2fnuz);tensor(float4e2m1)\n"},
    {  // 38
     "tensor(float16);tensor(float);tensor(double);tensor(int8);tensor(int16);tensor(int32);te"
     "nsor(int64);tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(uint4);ten"
     "sor(int4);tensor(bool);tensor(bfloat16);tensor(float8e4m3fn);tensor(float8e4m3fnuz);tens"
     "or(float8e5m2);tensor(float8e5m2fnuz);tensor(float4e2m1);tensor(float8e8m0)\n"},
    {  // 39
     "tensor(float16);tensor(float);tensor(double);tensor(int8);tensor(int16);tensor(int32);te"
     "nsor(int64);tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(uint4);ten"
     "sor(int4);tensor(bool);tensor(bfloat16);tensor(float8e4m3fn);tensor(float8e4m3fnuz);tens"
     "or(float8e5m2);tensor(float8e5m2fnuz);tensor(float4e2m1);tensor(float8e8m0);tensor(uint2"
     ");tensor(int2)\n"},
    {  // 40
     "tensor(int8);tensor(uint8)\n"},
    {  // 41
     "tensor(int32)\n"},
    {  // 42
     "tensor(uint32);tensor(uint64);tensor(int32);tensor(int64);tensor(float);tensor(double)\n"},
    {  // 43
     "tensor(int8);tensor(uint8);tensor(int32)\n"},
    {  // 44
     "tensor(int8);tensor(uint8);tensor(int32);tensor(float8e4m3fn);tensor(float8e4m3fnuz);ten"
     "sor(float8e5m2);tensor(float8e5m2fnuz)\n"},
    {  // 45
     "tensor(int8);tensor(uint8);tensor(int16);tensor(uint16);tensor(int32);tensor(float8e4m3f"
     "n);tensor(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor"
     "(int4)\n"},
    {  // 46
     "tensor(int8);tensor(uint8);tensor(int16);tensor(uint16);tensor(int32);tensor(float8e4m3f"
     "n);tensor(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor"
     "(int4);tensor(float4e2m1)\n"},
    {  // 47
     "tensor(float);tensor(float16);tensor(bfloat16);tensor(float8e8m0)\n"},
    {  // 48
     "tensor(int8);tensor(uint8);tensor(int16);tensor(uint16);tensor(int32);tensor(float8e4m3f"
     "n);tensor(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor"
     "(int4);tensor(float4e2m1);tensor(uint2);tensor(int2)\n"},
    {  // 49
     "tensor(int8);tensor(uint8);tensor(int16);tensor(uint16);tensor(int32);tensor(float8e4m3f"
     "n);tensor(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor"
     "(int4);tensor(float4e2m1);tensor(uint2);tensor(int2);tensor(float6e2m3);tensor(float6e3m"
     "2)\n"},
    {  // 50
     "tensor(float);tensor(float16);tensor(bfloat16);tensor(double)\n"},
    {  // 51
     "tensor(bfloat16);tensor(float16);tensor(float);tensor(double);tensor(float8e4m3fn);tenso"
     "r(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz)\n"},
    {  // 52
     "tensor(uint8)\n"},
    {  // 53
     "tensor(bool);tensor(int32);tensor(int64)\n"},
    {  // 54
     "tensor(bool);tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);ten"
     "sor(int16);tensor(int32);tensor(int64);tensor(float16);tensor(float);tensor(double)\n"},
    {  // 55
     "tensor(bool);tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);ten"
     "sor(int16);tensor(int32);tensor(int64);tensor(float16);tensor(float);tensor(double);tens"
     "or(bfloat16)\n"},
    {  // 56
     "tensor(bool);tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);ten"
     "sor(int16);tensor(int32);tensor(int64);tensor(float16);tensor(float);tensor(double);tens"
     "or(bfloat16);tensor(string)\n"},
    {  // 57
     "tensor(float16);tensor(float);tensor(double);tensor(uint32);tensor(uint64);tensor(int32)"
     ";tensor(int64)\n"},
    {  // 58
     "tensor(float16);tensor(float);tensor(double);tensor(uint32);tensor(uint64);tensor(int32)"
     ";tensor(int64);tensor(bfloat16)\n"},
    {  // 59
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(complex64);tensor(complex128);seq(tensor(uint8));seq("
     "tensor(uint16));seq(tensor(uint32));seq(tensor(uint64));seq(tensor(int8));seq(tensor(int"
     "16));seq(tensor(int32));seq(tensor(int64));seq(tensor(float16));seq(tensor(float));seq(t"
     "ensor(double));seq(tensor(string));seq(tensor(bool));seq(tensor(complex64));seq(tensor(c"
     "omplex128))\n"},
    {  // 60
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(complex64);tensor(complex128);seq(tensor(uint8));seq("
     "tensor(uint16));seq(tensor(uint32));seq(tensor(uint64));seq(tensor(int8));seq(tensor(int"
     "16));seq(tensor(int32));seq(tensor(int64));seq(tensor(float16));seq(tensor(float));seq(t"
     "ensor(double));seq(tensor(string));seq(tensor(bool));seq(tensor(complex64));seq(tensor(c"
     "omplex128));optional(seq(tensor(uint8)));optional(seq(tensor(uint16)));optional(seq(tens"
     "or(uint32)));optional(seq(tensor(uint64)));optional(seq(tensor(int8)));optional(seq(tens"
     "or(int16)));optional(seq(tensor(int32)));optional(seq(tensor(int64)));optional(seq(tenso"
     "r(float16)));optional(seq(tensor(float)));optional(seq(tensor(double)));optional(seq(ten"
     "sor(string)));optional(seq(tensor(bool)));optional(seq(tensor(complex64)));optional(seq("
     "tensor(complex128)));optional(tensor(uint8));optional(tensor(uint16));optional(tensor(ui"
     "nt32));optional(tensor(uint64));optional(tensor(int8));optional(tensor(int16));optional("
     "tensor(int32));optional(tensor(int64));optional(tensor(float16));optional(tensor(float))"
     ";optional(tensor(double));optional(tensor(string));optional(tensor(bool));optional(tenso"
     "r(complex64));optional(tensor(complex128))\n"},
    {  // 61
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(complex64);tensor(complex128);tensor(float8e4m3fn);te"
     "nsor(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);seq(tensor(uint8));seq(te"
     "nsor(uint16));seq(tensor(uint32));seq(tensor(uint64));seq(tensor(int8));seq(tensor(int16"
     "));seq(tensor(int32));seq(tensor(int64));seq(tensor(float16));seq(tensor(float));seq(ten"
     "sor(double));seq(tensor(string));seq(tensor(bool));seq(tensor(complex64));seq(tensor(com"
     "plex128));optional(seq(tensor(uint8)));optional(seq(tensor(uint16)));optional(seq(tensor"
     "(uint32)));optional(seq(tensor(uint64)));optional(seq(tensor(int8)));optional(seq(tensor"
     "(int16)));optional(seq(tensor(int32)));optional(seq(tensor(int64)));optional(seq(tensor("
     "float16)));optional(seq(tensor(float)));optional(seq(tensor(double)));optional(seq(tenso"
     "r(string)));optional(seq(tensor(bool)));optional(seq(tensor(complex64)));optional(seq(te"
     "nsor(complex128)));optional(tensor(uint8));optional(tensor(uint16));optional(tensor(uint"
     "32));optional(tensor(uint64));optional(tensor(int8));optional(tensor(int16));optional(te"
     "nsor(int32));optional(tensor(int64));optional(tensor(float16));optional(tensor(float));o"
     "ptional(tensor(double));optional(tensor(string));optional(tensor(bool));optional(tensor("
     "complex64));optional(tensor(complex128))\n"},
    {  // 62
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(complex64);tensor(complex128);tensor(float8e4m3fn);te"
     "nsor(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4"
     ");seq(tensor(uint8));seq(tensor(uint16));seq(tensor(uint32));seq(tensor(uint64));seq(ten"
     "sor(int8));seq(tensor(int16));seq(tensor(int32));seq(tensor(int64));seq(tensor(float16))"
     ";seq(tensor(float));seq(tensor(double));seq(tensor(string));seq(tensor(bool));seq(tensor"
     "(complex64));seq(tensor(complex128));optional(seq(tensor(uint8)));optional(seq(tensor(ui"
     "nt16)));optional(seq(tensor(uint32)));optional(seq(tensor(uint64)));optional(seq(tensor("
     "int8)));optional(seq(tensor(int16)));optional(seq(tensor(int32)));optional(seq(tensor(in"
     "t64)));optional(seq(tensor(float16)));optional(seq(tensor(float)));optional(seq(tensor(d"
     "ouble)));optional(seq(tensor(string)));optional(seq(tensor(bool)));optional(seq(tensor(c"
     "omplex64)));optional(seq(tensor(complex128)));optional(tensor(uint8));optional(tensor(ui"
     "nt16));optional(tensor(uint32));optional(tensor(uint64));optional(tensor(int8));optional"
     "(tensor(int16));optional(tensor(int32));optional(tensor(int64));optional(tensor(float16)"
     ");optional(tensor(float));optional(tensor(double));optional(tensor(string));optional(ten"
     "sor(bool));optional(tensor(complex64));optional(tensor(complex128))\n"},
    {  // 63
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(complex64);tensor(complex128);tensor(float8e4m3fn);te"
     "nsor(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4"
     ");tensor(float4e2m1);seq(tensor(uint8));seq(tensor(uint16));seq(tensor(uint32));seq(tens"
     "or(uint64));seq(tensor(int8));seq(tensor(int16));seq(tensor(int32));seq(tensor(int64));s"
     "eq(tensor(float16));seq(tensor(float));seq(tensor(double));seq(tensor(string));seq(tenso"
     "r(bool));seq(tensor(complex64));seq(tensor(complex128));optional(seq(tensor(uint8)));opt"
     "ional(seq(tensor(uint16)));optional(seq(tensor(uint32)));optional(seq(tensor(uint64)));o"
     "ptional(seq(tensor(int8)));optional(seq(tensor(int16)));optional(seq(tensor(int32)));opt"
     "ional(seq(tensor(int64)));optional(seq(tensor(float16)));optional(seq(tensor(float)));op"
     "tional(seq(tensor(double)));optional(seq(tensor(string)));optional(seq(tensor(bool)));op"
     "tional(seq(tensor(complex64)));optional(seq(tensor(complex128)));optional(tensor(uint8))"
     ";optional(tensor(uint16));optional(tensor(uint32));optional(tensor(uint64));optional(ten"
     "sor(int8));optional(tensor(int16));optional(tensor(int32));optional(tensor(int64));optio"
     "nal(tensor(float16));optional(tensor(float));optional(tensor(double));optional(tensor(st"
     "ring));optional(tensor(bool));optional(tensor(complex64));optional(tensor(complex128))\n"},
    {  // 64
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(complex64);tensor(complex128);tensor(float8e4m3fn);te"
     "nsor(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4"
     ");tensor(float4e2m1);tensor(float8e8m0);seq(tensor(uint8));seq(tensor(uint16));seq(tenso"
     "r(uint32));seq(tensor(uint64));seq(tensor(int8));seq(tensor(int16));seq(tensor(int32));s"
     "eq(tensor(int64));seq(tensor(float16));seq(tensor(float));seq(tensor(double));seq(tensor"
     "(string));seq(tensor(bool));seq(tensor(complex64));seq(tensor(complex128));optional(seq("
     "tensor(uint8)));optional(seq(tensor(uint16)));optional(seq(tensor(uint32)));optional(seq"
     "(tensor(uint64)));optional(seq(tensor(int8)));optional(seq(tensor(int16)));optional(seq("
     "tensor(int32)));optional(seq(tensor(int64)));optional(seq(tensor(float16)));optional(seq"
     "(tensor(float)));optional(seq(tensor(double)));optional(seq(tensor(string)));optional(se"
     "q(tensor(bool)));optional(seq(tensor(complex64)));optional(seq(tensor(complex128)));opti"
     "onal(tensor(uint8));optional(tensor(uint16));optional(tensor(uint32));optional(tensor(ui"
     "nt64));optional(tensor(int8));optional(tensor(int16));optional(tensor(int32));optional(t"
     "ensor(int64));optional(tensor(float16));optional(tensor(float));optional(tensor(double))"
     ";optional(tensor(string));optional(tensor(bool));optional(tensor(complex64));optional(te"
     "nsor(complex128))\n"},
    {  // 65
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(complex64);tensor(complex128);tensor(float8e4m3fn);te"
     "nsor(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4"
     ");tensor(float4e2m1);tensor(float8e8m0);tensor(uint2);tensor(int2);seq(tensor(uint8));se"
     "q(tensor(uint16));seq(tensor(uint32));seq(tensor(uint64));seq(tensor(int8));seq(tensor(i"
     "nt16));seq(tensor(int32));seq(tensor(int64));seq(tensor(float16));seq(tensor(float));seq"
     "(tensor(double));seq(tensor(string));seq(tensor(bool));seq(tensor(complex64));seq(tensor"
     "(complex128));optional(seq(tensor(uint8)));optional(seq(tensor(uint16)));optional(seq(te"
     "nsor(uint32)));optional(seq(tensor(uint64)));optional(seq(tensor(int8)));optional(seq(te"
     "nsor(int16)));optional(seq(tensor(int32)));optional(seq(tensor(int64)));optional(seq(ten"
     "sor(float16)));optional(seq(tensor(float)));optional(seq(tensor(double)));optional(seq(t"
     "ensor(string)));optional(seq(tensor(bool)));optional(seq(tensor(complex64)));optional(se"
     "q(tensor(complex128)));optional(tensor(uint8));optional(tensor(uint16));optional(tensor("
     "uint32));optional(tensor(uint64));optional(tensor(int8));optional(tensor(int16));optiona"
     "l(tensor(int32));optional(tensor(int64));optional(tensor(float16));optional(tensor(float"
     "));optional(tensor(double));optional(tensor(string));optional(tensor(bool));optional(ten"
     "sor(complex64));optional(tensor(complex128))\n"},
    {  // 66
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(float16);tensor(float);tensor(double);tensor(string);te"
     "nsor(bool);tensor(complex64);tensor(complex128);seq(tensor(uint8));seq(tensor(uint16));s"
     "eq(tensor(uint32));seq(tensor(uint64));seq(tensor(int8));seq(tensor(int16));seq(tensor(i"
     "nt32));seq(tensor(int64));seq(tensor(float16));seq(tensor(float));seq(tensor(double));se"
     "q(tensor(string));seq(tensor(bool));seq(tensor(complex64));seq(tensor(complex128))\n"},
    {  // 67
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(complex64);tensor(complex128);seq(tensor(uint8));seq("
     "tensor(uint16));seq(tensor(uint32));seq(tensor(uint64));seq(tensor(int8));seq(tensor(int"
     "16));seq(tensor(int32));seq(tensor(int64));seq(tensor(bfloat16));seq(tensor(float16));se"
     "q(tensor(float));seq(tensor(double));seq(tensor(string));seq(tensor(bool));seq(tensor(co"
     "mplex64));seq(tensor(complex128));optional(seq(tensor(uint8)));optional(seq(tensor(uint1"
     "6)));optional(seq(tensor(uint32)));optional(seq(tensor(uint64)));optional(seq(tensor(int"
     "8)));optional(seq(tensor(int16)));optional(seq(tensor(int32)));optional(seq(tensor(int64"
     ")));optional(seq(tensor(bfloat16)));optional(seq(tensor(float16)));optional(seq(tensor(f"
     "loat)));optional(seq(tensor(double)));optional(seq(tensor(string)));optional(seq(tensor("
     "bool)));optional(seq(tensor(complex64)));optional(seq(tensor(complex128)));optional(tens"
     "or(uint8));optional(tensor(uint16));optional(tensor(uint32));optional(tensor(uint64));op"
     "tional(tensor(int8));optional(tensor(int16));optional(tensor(int32));optional(tensor(int"
     "64));optional(tensor(bfloat16));optional(tensor(float16));optional(tensor(float));option"
     "al(tensor(double));optional(tensor(string));optional(tensor(bool));optional(tensor(compl"
     "ex64));optional(tensor(complex128))\n"},
    {  // 68
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(complex64);tensor(complex128);tensor(float8e4m3fn);te"
     "nsor(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);seq(tensor(uint8));seq(te"
     "nsor(uint16));seq(tensor(uint32));seq(tensor(uint64));seq(tensor(int8));seq(tensor(int16"
     "));seq(tensor(int32));seq(tensor(int64));seq(tensor(bfloat16));seq(tensor(float16));seq("
     "tensor(float));seq(tensor(double));seq(tensor(string));seq(tensor(bool));seq(tensor(comp"
     "lex64));seq(tensor(complex128));seq(tensor(float8e4m3fn));seq(tensor(float8e4m3fnuz));se"
     "q(tensor(float8e5m2));seq(tensor(float8e5m2fnuz));optional(seq(tensor(uint8)));optional("
     "seq(tensor(uint16)));optional(seq(tensor(uint32)));optional(seq(tensor(uint64)));optiona"
     "l(seq(tensor(int8)));optional(seq(tensor(int16)));optional(seq(tensor(int32)));optional("
     "seq(tensor(int64)));optional(seq(tensor(bfloat16)));optional(seq(tensor(float16)));optio"
     "nal(seq(tensor(float)));optional(seq(tensor(double)));optional(seq(tensor(string)));opti"
     "onal(seq(tensor(bool)));optional(seq(tensor(complex64)));optional(seq(tensor(complex128)"
     "));optional(tensor(uint8));optional(tensor(uint16));optional(tensor(uint32));optional(te"
     "nsor(uint64));optional(tensor(int8));optional(tensor(int16));optional(tensor(int32));opt"
     "ional(tensor(int64));optional(tensor(bfloat16));optional(tensor(float16));optional(tenso"
     "r(float));optional(tensor(double));optional(tensor(string));optional(tensor(bool));optio"
     "nal(tensor(complex64));optional(tensor(complex128));optional(tensor(float8e4m3fn));optio"
     "nal(tensor(float8e4m3fnuz));optional(tensor(float8e5m2));optional(tensor(float8e5m2fnuz)"
     ")\n"},
    {  // 69
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(complex64);tensor(complex128);tensor(float8e4m3fn);te"
     "nsor(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4"
     ");seq(tensor(uint8));seq(tensor(uint16));seq(tensor(uint32));seq(tensor(uint64));seq(ten"
     "sor(int8));seq(tensor(int16));seq(tensor(int32));seq(tensor(int64));seq(tensor(bfloat16)"
     ");seq(tensor(float16));seq(tensor(float));seq(tensor(double));seq(tensor(string));seq(te"
     "nsor(bool));seq(tensor(complex64));seq(tensor(complex128));seq(tensor(float8e4m3fn));seq"
     "(tensor(float8e4m3fnuz));seq(tensor(float8e5m2));seq(tensor(float8e5m2fnuz));seq(tensor("
     "uint4));seq(tensor(int4));optional(seq(tensor(uint8)));optional(seq(tensor(uint16)));opt"
     "ional(seq(tensor(uint32)));optional(seq(tensor(uint64)));optional(seq(tensor(int8)));opt"
     "ional(seq(tensor(int16)));optional(seq(tensor(int32)));optional(seq(tensor(int64)));opti"
     "onal(seq(tensor(bfloat16)));optional(seq(tensor(float16)));optional(seq(tensor(float)));"
     "optional(seq(tensor(double)));optional(seq(tensor(string)));optional(seq(tensor(bool)));"
     "optional(seq(tensor(complex64)));optional(seq(tensor(complex128)));optional(tensor(uint8"
     "));optional(tensor(uint16));optional(tensor(uint32));optional(tensor(uint64));optional(t"
     "ensor(int8));optional(tensor(int16));optional(tensor(int32));optional(tensor(int64));opt"
     "ional(tensor(bfloat16));optional(tensor(float16));optional(tensor(float));optional(tenso"
     "r(double));optional(tensor(string));optional(tensor(bool));optional(tensor(complex64));o"
     "ptional(tensor(complex128));optional(tensor(float8e4m3fn));optional(tensor(float8e4m3fnu"
     "z));optional(tensor(float8e5m2));optional(tensor(float8e5m2fnuz));optional(tensor(uint4)"
     ");optional(tensor(int4))\n"},
    {  // 70
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(complex64);tensor(complex128);tensor(float8e4m3fn);te"
     "nsor(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4"
     ");tensor(float4e2m1);seq(tensor(uint8));seq(tensor(uint16));seq(tensor(uint32));seq(tens"
     "or(uint64));seq(tensor(int8));seq(tensor(int16));seq(tensor(int32));seq(tensor(int64));s"
     "eq(tensor(bfloat16));seq(tensor(float16));seq(tensor(float));seq(tensor(double));seq(ten"
     "sor(string));seq(tensor(bool));seq(tensor(complex64));seq(tensor(complex128));seq(tensor"
     "(float8e4m3fn));seq(tensor(float8e4m3fnuz));seq(tensor(float8e5m2));seq(tensor(float8e5m"
     "2fnuz));seq(tensor(uint4));seq(tensor(int4));seq(tensor(float4e2m1));optional(seq(tensor"
     "(uint8)));optional(seq(tensor(uint16)));optional(seq(tensor(uint32)));optional(seq(tenso"
     "r(uint64)));optional(seq(tensor(int8)));optional(seq(tensor(int16)));optional(seq(tensor"
     "(int32)));optional(seq(tensor(int64)));optional(seq(tensor(bfloat16)));optional(seq(tens"
     "or(float16)));optional(seq(tensor(float)));optional(seq(tensor(double)));optional(seq(te"
     "nsor(string)));optional(seq(tensor(bool)));optional(seq(tensor(complex64)));optional(seq"
     "(tensor(complex128)));optional(tensor(uint8));optional(tensor(uint16));optional(tensor(u"
     "int32));optional(tensor(uint64));optional(tensor(int8));optional(tensor(int16));optional"
     "(tensor(int32));optional(tensor(int64));optional(tensor(bfloat16));optional(tensor(float"
     "16));optional(tensor(float));optional(tensor(double));optional(tensor(string));optional("
     "tensor(bool));optional(tensor(complex64));optional(tensor(complex128));optional(tensor(f"
     "loat8e4m3fn));optional(tensor(float8e4m3fnuz));optional(tensor(float8e5m2));optional(ten"
     "sor(float8e5m2fnuz));optional(tensor(uint4));optional(tensor(int4));optional(tensor(floa"
     "t4e2m1))\n"},
    {  // 71
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(complex64);tensor(complex128);tensor(float8e4m3fn);te"
     "nsor(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4"
     ");tensor(float4e2m1);tensor(float8e8m0);seq(tensor(uint8));seq(tensor(uint16));seq(tenso"
     "r(uint32));seq(tensor(uint64));seq(tensor(int8));seq(tensor(int16));seq(tensor(int32));s"
     "eq(tensor(int64));seq(tensor(bfloat16));seq(tensor(float16));seq(tensor(float));seq(tens"
     "or(double));seq(tensor(string));seq(tensor(bool));seq(tensor(complex64));seq(tensor(comp"
     "lex128));seq(tensor(float8e4m3fn));seq(tensor(float8e4m3fnuz));seq(tensor(float8e5m2));s"
     "eq(tensor(float8e5m2fnuz));seq(tensor(uint4));seq(tensor(int4));seq(tensor(float4e2m1));"
     "seq(tensor(float8e8m0));optional(seq(tensor(uint8)));optional(seq(tensor(uint16)));optio"
     "nal(seq(tensor(uint32)));optional(seq(tensor(uint64)));optional(seq(tensor(int8)));optio"
     "nal(seq(tensor(int16)));optional(seq(tensor(int32)));optional(seq(tensor(int64)));option"
     "al(seq(tensor(bfloat16)));optional(seq(tensor(float16)));optional(seq(tensor(float)));op"
     "tional(seq(tensor(double)));optional(seq(tensor(string)));optional(seq(tensor(bool)));op"
     "tional(seq(tensor(complex64)));optional(seq(tensor(complex128)));optional(tensor(uint8))"
     ";optional(tensor(uint16));optional(tensor(uint32));optional(tensor(uint64));optional(ten"
     "sor(int8));optional(tensor(int16));optional(tensor(int32));optional(tensor(int64));optio"
     "nal(tensor(bfloat16));optional(tensor(float16));optional(tensor(float));optional(tensor("
     "double));optional(tensor(string));optional(tensor(bool));optional(tensor(complex64));opt"
     "ional(tensor(complex128));optional(tensor(float8e4m3fn));optional(tensor(float8e4m3fnuz)"
     ");optional(tensor(float8e5m2));optional(tensor(float8e5m2fnuz));optional(tensor(uint4));"
     "optional(tensor(int4));optional(tensor(float4e2m1));optional(tensor(float8e8m0))\n"},
    {  // 72
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(complex64);tensor(complex128);tensor(float8e4m3fn);te"
     "nsor(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4"
     ");tensor(float4e2m1);tensor(float8e8m0);tensor(uint2);tensor(int2);seq(tensor(uint8));se"
     "q(tensor(uint16));seq(tensor(uint32));seq(tensor(uint64));seq(tensor(int8));seq(tensor(i"
     "nt16));seq(tensor(int32));seq(tensor(int64));seq(tensor(bfloat16));seq(tensor(float16));"
     "seq(tensor(float));seq(tensor(double));seq(tensor(string));seq(tensor(bool));seq(tensor("
     "complex64));seq(tensor(complex128));seq(tensor(float8e4m3fn));seq(tensor(float8e4m3fnuz)"
     ");seq(tensor(float8e5m2));seq(tensor(float8e5m2fnuz));seq(tensor(uint4));seq(tensor(int4"
     "));seq(tensor(float4e2m1));seq(tensor(float8e8m0));seq(tensor(uint2));seq(tensor(int2));"
     "optional(seq(tensor(uint8)));optional(seq(tensor(uint16)));optional(seq(tensor(uint32)))"
     ";optional(seq(tensor(uint64)));optional(seq(tensor(int8)));optional(seq(tensor(int16)));"
     "optional(seq(tensor(int32)));optional(seq(tensor(int64)));optional(seq(tensor(bfloat16))"
     ");optional(seq(tensor(float16)));optional(seq(tensor(float)));optional(seq(tensor(double"
     ")));optional(seq(tensor(string)));optional(seq(tensor(bool)));optional(seq(tensor(comple"
     "x64)));optional(seq(tensor(complex128)));optional(tensor(uint8));optional(tensor(uint16)"
     ");optional(tensor(uint32));optional(tensor(uint64));optional(tensor(int8));optional(tens"
     "or(int16));optional(tensor(int32));optional(tensor(int64));optional(tensor(bfloat16));op"
     "tional(tensor(float16));optional(tensor(float));optional(tensor(double));optional(tensor"
     "(string));optional(tensor(bool));optional(tensor(complex64));optional(tensor(complex128)"
     ");optional(tensor(float8e4m3fn));optional(tensor(float8e4m3fnuz));optional(tensor(float8"
     "e5m2));optional(tensor(float8e5m2fnuz));optional(tensor(uint4));optional(tensor(int4));o"
     "ptional(tensor(float4e2m1));optional(tensor(float8e8m0));optional(tensor(uint2));optiona"
     "l(tensor(int2))\n"},
    {  // 73
     "tensor(float);tensor(double)\n"},
    {  // 74
     "tensor(float);tensor(bfloat16)\n"},
    {  // 75
     "tensor(float16);tensor(bfloat16);tensor(float)\n"},
    {  // 76
     "tensor(float16);tensor(bfloat16);tensor(float);tensor(double)\n"},
    {  // 77
     "tensor(float16);tensor(float);tensor(double);tensor(int8);tensor(uint8)\n"},
    {  // 78
     "tensor(bfloat16);tensor(float16);tensor(float);tensor(double);tensor(int8);tensor(uint8)\n"},
    {  // 79
     "tensor(float);tensor(float16);tensor(double);tensor(bfloat16)\n"},
    {  // 80
     "tensor(float);tensor(int32);tensor(int8);tensor(int16);tensor(int64);tensor(float16);ten"
     "sor(double)\n"},
    {  // 81
     "tensor(float);tensor(int32);tensor(int8);tensor(int16);tensor(int64);tensor(float16);ten"
     "sor(double);tensor(bfloat16)\n"},
    {  // 82
     "optional(seq(tensor(uint8)));optional(seq(tensor(uint16)));optional(seq(tensor(uint32)))"
     ";optional(seq(tensor(uint64)));optional(seq(tensor(int8)));optional(seq(tensor(int16)));"
     "optional(seq(tensor(int32)));optional(seq(tensor(int64)));optional(seq(tensor(float16)))"
     ";optional(seq(tensor(float)));optional(seq(tensor(double)));optional(seq(tensor(string))"
     ");optional(seq(tensor(bool)));optional(seq(tensor(complex64)));optional(seq(tensor(compl"
     "ex128)));optional(tensor(uint8));optional(tensor(uint16));optional(tensor(uint32));optio"
     "nal(tensor(uint64));optional(tensor(int8));optional(tensor(int16));optional(tensor(int32"
     "));optional(tensor(int64));optional(tensor(float16));optional(tensor(float));optional(te"
     "nsor(double));optional(tensor(string));optional(tensor(bool));optional(tensor(complex64)"
     ");optional(tensor(complex128))\n"},
    {  // 83
     "tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64);tensor(int8);tensor(int16);te"
     "nsor(int32);tensor(int64);tensor(bfloat16);tensor(float16);tensor(float);tensor(double);"
     "tensor(string);tensor(bool);tensor(complex64);tensor(complex128);tensor(float8e4m3fn);te"
     "nsor(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4"
     ");tensor(float4e2m1);tensor(float8e8m0);tensor(uint2);tensor(int2);tensor(float6e2m3);te"
     "nsor(float6e3m2);seq(tensor(uint8));seq(tensor(uint16));seq(tensor(uint32));seq(tensor(u"
     "int64));seq(tensor(int8));seq(tensor(int16));seq(tensor(int32));seq(tensor(int64));seq(t"
     "ensor(bfloat16));seq(tensor(float16));seq(tensor(float));seq(tensor(double));seq(tensor("
     "string));seq(tensor(bool));seq(tensor(complex64));seq(tensor(complex128));seq(tensor(flo"
     "at8e4m3fn));seq(tensor(float8e4m3fnuz));seq(tensor(float8e5m2));seq(tensor(float8e5m2fnu"
     "z));seq(tensor(uint4));seq(tensor(int4));seq(tensor(float4e2m1));seq(tensor(float8e8m0))"
     ";seq(tensor(uint2));seq(tensor(int2));seq(tensor(float6e2m3));seq(tensor(float6e3m2))\n"},
    {  // 84
     "optional(tensor(uint8));optional(tensor(uint16));optional(tensor(uint32));optional(tenso"
     "r(uint64));optional(tensor(int8));optional(tensor(int16));optional(tensor(int32));option"
     "al(tensor(int64));optional(tensor(bfloat16));optional(tensor(float16));optional(tensor(f"
     "loat));optional(tensor(double));optional(tensor(string));optional(tensor(bool));optional"
     "(tensor(complex64));optional(tensor(complex128));optional(tensor(float8e4m3fn));optional"
     "(tensor(float8e4m3fnuz));optional(tensor(float8e5m2));optional(tensor(float8e5m2fnuz));o"
     "ptional(tensor(uint4));optional(tensor(int4));optional(tensor(float4e2m1));optional(tens"
     "or(float8e8m0));optional(tensor(uint2));optional(tensor(int2));optional(tensor(float6e2m"
     "3));optional(tensor(float6e3m2));optional(seq(tensor(uint8)));optional(seq(tensor(uint16"
     ")));optional(seq(tensor(uint32)));optional(seq(tensor(uint64)));optional(seq(tensor(int8"
     ")));optional(seq(tensor(int16)));optional(seq(tensor(int32)));optional(seq(tensor(int64)"
     "));optional(seq(tensor(bfloat16)));optional(seq(tensor(float16)));optional(seq(tensor(fl"
     "oat)));optional(seq(tensor(double)));optional(seq(tensor(string)));optional(seq(tensor(b"
     "ool)));optional(seq(tensor(complex64)));optional(seq(tensor(complex128)));optional(seq(t"
     "ensor(float8e4m3fn)));optional(seq(tensor(float8e4m3fnuz)));optional(seq(tensor(float8e5"
     "m2)));optional(seq(tensor(float8e5m2fnuz)));optional(seq(tensor(uint4)));optional(seq(te"
     "nsor(int4)));optional(seq(tensor(float4e2m1)));optional(seq(tensor(float8e8m0)));optiona"
     "l(seq(tensor(uint2)));optional(seq(tensor(int2)));optional(seq(tensor(float6e2m3)));opti"
     "onal(seq(tensor(float6e3m2)))\n"},
    {  // 85
     "optional(seq(tensor(uint8)));optional(seq(tensor(uint16)));optional(seq(tensor(uint32)))"
     ";optional(seq(tensor(uint64)));optional(seq(tensor(int8)));optional(seq(tensor(int16)));"
     "optional(seq(tensor(int32)));optional(seq(tensor(int64)));optional(seq(tensor(float16)))"
     ";optional(seq(tensor(float)));optional(seq(tensor(double)));optional(seq(tensor(string))"
     ");optional(seq(tensor(bool)));optional(seq(tensor(complex64)));optional(seq(tensor(compl"
     "ex128)));optional(tensor(uint8));optional(tensor(uint16));optional(tensor(uint32));optio"
     "nal(tensor(uint64));optional(tensor(int8));optional(tensor(int16));optional(tensor(int32"
     "));optional(tensor(int64));optional(tensor(float16));optional(tensor(float));optional(te"
     "nsor(double));optional(tensor(string));optional(tensor(bool));optional(tensor(complex64)"
     ");optional(tensor(complex128));tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64"
     ");tensor(int8);tensor(int16);tensor(int32);tensor(int64);tensor(float16);tensor(float);t"
     "ensor(double);tensor(string);tensor(bool);tensor(complex64);tensor(complex128);seq(tenso"
     "r(uint8));seq(tensor(uint16));seq(tensor(uint32));seq(tensor(uint64));seq(tensor(int8));"
     "seq(tensor(int16));seq(tensor(int32));seq(tensor(int64));seq(tensor(float16));seq(tensor"
     "(float));seq(tensor(double));seq(tensor(string));seq(tensor(bool));seq(tensor(complex64)"
     ");seq(tensor(complex128))\n"},
    {  // 86
     "optional(tensor(uint8));optional(tensor(uint16));optional(tensor(uint32));optional(tenso"
     "r(uint64));optional(tensor(int8));optional(tensor(int16));optional(tensor(int32));option"
     "al(tensor(int64));optional(tensor(bfloat16));optional(tensor(float16));optional(tensor(f"
     "loat));optional(tensor(double));optional(tensor(string));optional(tensor(bool));optional"
     "(tensor(complex64));optional(tensor(complex128));optional(tensor(float8e4m3fn));optional"
     "(tensor(float8e4m3fnuz));optional(tensor(float8e5m2));optional(tensor(float8e5m2fnuz));o"
     "ptional(tensor(uint4));optional(tensor(int4));optional(tensor(float4e2m1));optional(tens"
     "or(float8e8m0));optional(tensor(uint2));optional(tensor(int2));optional(tensor(float6e2m"
     "3));optional(tensor(float6e3m2));optional(seq(tensor(uint8)));optional(seq(tensor(uint16"
     ")));optional(seq(tensor(uint32)));optional(seq(tensor(uint64)));optional(seq(tensor(int8"
     ")));optional(seq(tensor(int16)));optional(seq(tensor(int32)));optional(seq(tensor(int64)"
     "));optional(seq(tensor(bfloat16)));optional(seq(tensor(float16)));optional(seq(tensor(fl"
     "oat)));optional(seq(tensor(double)));optional(seq(tensor(string)));optional(seq(tensor(b"
     "ool)));optional(seq(tensor(complex64)));optional(seq(tensor(complex128)));optional(seq(t"
     "ensor(float8e4m3fn)));optional(seq(tensor(float8e4m3fnuz)));optional(seq(tensor(float8e5"
     "m2)));optional(seq(tensor(float8e5m2fnuz)));optional(seq(tensor(uint4)));optional(seq(te"
     "nsor(int4)));optional(seq(tensor(float4e2m1)));optional(seq(tensor(float8e8m0)));optiona"
     "l(seq(tensor(uint2)));optional(seq(tensor(int2)));optional(seq(tensor(float6e2m3)));opti"
     "onal(seq(tensor(float6e3m2)));tensor(uint8);tensor(uint16);tensor(uint32);tensor(uint64)"
     ";tensor(int8);tensor(int16);tensor(int32);tensor(int64);tensor(bfloat16);tensor(float16)"
     ";tensor(float);tensor(double);tensor(string);tensor(bool);tensor(complex64);tensor(compl"
     "ex128);tensor(float8e4m3fn);tensor(float8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2f"
     "nuz);tensor(uint4);tensor(int4);tensor(float4e2m1);tensor(float8e8m0);tensor(uint2);tens"
     "or(int2);tensor(float6e2m3);tensor(float6e3m2);seq(tensor(uint8));seq(tensor(uint16));se"
     "q(tensor(uint32));seq(tensor(uint64));seq(tensor(int8));seq(tensor(int16));seq(tensor(in"
     "t32));seq(tensor(int64));seq(tensor(bfloat16));seq(tensor(float16));seq(tensor(float));s"
     "eq(tensor(double));seq(tensor(string));seq(tensor(bool));seq(tensor(complex64));seq(tens"
     "or(complex128));seq(tensor(float8e4m3fn));seq(tensor(float8e4m3fnuz));seq(tensor(float8e"
     "5m2));seq(tensor(float8e5m2fnuz));seq(tensor(uint4));seq(tensor(int4));seq(tensor(float4"
     "e2m1));seq(tensor(float8e8m0));seq(tensor(uint2));seq(tensor(int2));seq(tensor(float6e2m"
     "3));seq(tensor(float6e3m2))\n"},
    {  // 87
     "tensor(bfloat16);tensor(float16);tensor(float);tensor(double);tensor(uint32);tensor(uint"
     "64);tensor(int32);tensor(int64)\n"},
    {  // 88
     "tensor(uint8);tensor(uint32)\n"},
    {  // 89
     "tensor(int32);tensor(int64);tensor(float16);tensor(float);tensor(double)\n"},
    {  // 90
     "tensor(int32);tensor(int64);tensor(float16);tensor(float);tensor(double);tensor(bfloat16"
     ")\n"},
    {  // 91
     "tensor(int8);tensor(uint8);tensor(float8e4m3fn);tensor(float8e4m3fnuz);tensor(float8e5m2"
     ");tensor(float8e5m2fnuz)\n"},
    {  // 92
     "tensor(float);tensor(int32)\n"},
    {  // 93
     "tensor(float);tensor(float16);tensor(bfloat16);tensor(int32)\n"},
    {  // 94
     "tensor(int8);tensor(uint8);tensor(int16);tensor(uint16);tensor(float8e4m3fn);tensor(floa"
     "t8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4)\n"},
    {  // 95
     "tensor(int8);tensor(uint8);tensor(int16);tensor(uint16);tensor(float8e4m3fn);tensor(floa"
     "t8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4);tensor("
     "float4e2m1)\n"},
    {  // 96
     "tensor(float);tensor(float16);tensor(bfloat16);tensor(int32);tensor(float8e8m0)\n"},
    {  // 97
     "tensor(int8);tensor(uint8);tensor(int16);tensor(uint16);tensor(float8e4m3fn);tensor(floa"
     "t8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4);tensor("
     "float4e2m1);tensor(uint2);tensor(int2)\n"},
    {  // 98
     "tensor(int8);tensor(uint8);tensor(int16);tensor(uint16);tensor(float8e4m3fn);tensor(floa"
     "t8e4m3fnuz);tensor(float8e5m2);tensor(float8e5m2fnuz);tensor(uint4);tensor(int4);tensor("
     "float4e2m1);tensor(uint2);tensor(int2);tensor(float6e2m3);tensor(float6e3m2)\n"},
    {  // 99
     "tensor(float);tensor(double);tensor(int16);tensor(int32);tensor(int64)\n"},
    {  // 100
     "tensor(float);tensor(double);tensor(int16);tensor(int32);tensor(int64);tensor(float16);t"
     "ensor(bfloat16)\n"},
    {  // 101
     "tensor(uint32);tensor(uint64);tensor(int32);tensor(int64);tensor(float16);tensor(float);"
     "tensor(double);tensor(uint8);tensor(int8)\n"},
    {  // 102
     "tensor(uint32);tensor(uint64);tensor(int32);tensor(int64);tensor(float16);tensor(float);"
     "tensor(double);tensor(bfloat16);tensor(uint8);tensor(int8)\n"},
    {  // 103
     "tensor(uint32);tensor(uint64);tensor(int32);tensor(int64);tensor(float16);tensor(float);"
     "tensor(double);tensor(bfloat16);tensor(uint8);tensor(int8);tensor(bool)\n"},
    {  // 104
     "tensor(string)\n"},
    {  // 105
     "seq(tensor(uint8));seq(tensor(uint16));seq(tensor(uint32));seq(tensor(uint64));seq(tenso"
     "r(int8));seq(tensor(int16));seq(tensor(int32));seq(tensor(int64));seq(tensor(bfloat16));"
     "seq(tensor(float16));seq(tensor(float));seq(tensor(double));seq(tensor(string));seq(tens"
     "or(bool));seq(tensor(complex64));seq(tensor(complex128))\n"},
    {  // 106
     "tensor(float16);tensor(float);tensor(bfloat16);tensor(double)\n"},
    {  // 107
     "tensor(string);tensor(int32);tensor(int64)\n"},
    {  // 108
     "tensor(bool);tensor(int32);tensor(int64);tensor(float16);tensor(float);tensor(double)\n"},
    {  // 109
     "tensor(float);tensor(double);tensor(int64);tensor(int32);tensor(string)\n"},
    {  // 110
     "tensor(float);tensor(double);tensor(int64);tensor(int32)\n"},
    {  // 111
     "map(int64, string);map(int64, float)\n"},
    {  // 112
     "tensor(string);tensor(float);tensor(int64)\n"},
    {  // 113
     "tensor(string);tensor(int64)\n"},
    {  // 114
     "map(string, int64);map(int64, string);map(int64, float);map(int64, double);map(string, "
     "float);map(string, double)\n"},
    {  // 115
     "tensor(int64);tensor(float);tensor(double);tensor(string)\n"},
    {  // 116
     "tensor(int32);tensor(int64);tensor(float);tensor(double)\n"},
    {  // 117
     "tensor(string);tensor(int64);tensor(float)\n"},
    {  // 118
     "tensor(string);tensor(int64);tensor(float);tensor(int32);tensor(int16);tensor(double)\n"},
    {  // 119
     "tensor(string);tensor(int64);tensor(int32);tensor(float);tensor(double)\n"},
    {  // 120
     "tensor(float);tensor(double);tensor(float16)\n"},
    {  // 121
     "seq(map(string, float));seq(map(int64, float))\n"},
};
