/* Every name that a parameter has in functions.h, once. Define X(name) and include this file. */

/* clang-format off */
X(adapter_type) X(addressing_mode) X(alignment) X(arg_index) X(arg_size) X(arg_value) X(args)
X(args_mem_loc) X(binaries) X(binary_status) X(blocking_copy) X(blocking_map) X(blocking_read)
X(blocking_write) X(buffer) X(buffer_create_info) X(buffer_create_type) X(buffer_origin)
X(buffer_row_pitch) X(buffer_slice_pitch) X(bufobj) X(cb_args) X(command_exec_callback_type)
X(command_queue) X(context) X(count) X(d3d_device_set) X(d3d_device_source) X(d3d_object) X(device)
X(device_list) X(device_timestamp) X(device_type) X(devices) X(display) X(dst_buffer) X(dst_image)
X(dst_offset) X(dst_origin) X(dst_ptr) X(dst_row_pitch) X(dst_slice_pitch) X(egldisplay) X(eglimage)
X(enable) X(errcode_ret) X(event) X(event_list) X(event_wait_list) X(execution_status) X(fill_color)
X(filter_mode) X(flags) X(func_name) X(gl_object_name) X(gl_object_type) X(global_work_offset)
X(global_work_size) X(header_include_names) X(host_origin) X(host_ptr) X(host_row_pitch)
X(host_slice_pitch) X(host_timestamp) X(il) X(image) X(image_depth) X(image_desc) X(image_format)
X(image_formats) X(image_height) X(image_row_pitch) X(image_slice_pitch) X(image_type) X(image_width)
X(in_device) X(input_headers) X(input_programs) X(input_row_pitch) X(input_slice_pitch) X(input_value)
X(input_value_size) X(kernel) X(kernel_name) X(kernel_names) X(kernels) X(length) X(lengths)
X(local_work_size) X(map_flags) X(mapped_ptr) X(media_adapter_set) X(media_adapter_type) X(media_adapters)
X(mem_list) X(mem_objects) X(memobj) X(miplevel) X(normalized_coords) X(num_devices) X(num_devices_ret)
X(num_entries) X(num_events) X(num_events_in_wait_list) X(num_image_formats) X(num_input_headers)
X(num_input_programs) X(num_kernels) X(num_kernels_ret) X(num_media_adapters) X(num_mem_objects)
X(num_objects) X(num_platforms) X(num_svm_pointers) X(offset) X(old_properties) X(options) X(origin)
X(out_devices) X(param_name) X(param_value) X(param_value_size) X(param_value_size_ret) X(pattern)
X(pattern_size) X(pfn_free_func) X(pfn_notify) X(pipe) X(pipe_max_packets) X(pipe_packet_size) X(plane)
X(platform) X(platforms) X(program) X(properties) X(ptr) X(region) X(renderbuffer) X(resource) X(row_pitch)
X(sampler) X(sampler_properties) X(size) X(sizes) X(slice_pitch) X(source_kernel) X(spec_id) X(spec_size)
X(spec_value) X(src_buffer) X(src_image) X(src_offset) X(src_origin) X(src_ptr) X(src_row_pitch)
X(src_slice_pitch) X(strings) X(subresource) X(suggested_local_work_size) X(surface_info) X(svm_pointer)
X(svm_pointers) X(svm_ptr) X(sync) X(target) X(texture) X(user_data) X(user_func) X(work_dim)
/* clang-format on */

#undef X
