/* The OpenCL API: the only list of the functions in a dispatch table. Rows are in slot order; only ever
 * append.
 *
 * Define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...) and include this
 * file, which undefines it again. C, assembly and cmake/Exports.cmake all read it. Define
 * API_FUNCTION_WITH_MEANING instead to receive `meaning` too, after `route`.
 *
 *   version  the symbol version; for a CORE function, also the OpenCL version that brought it
 *   linkage  CORE: exported. GL: exported and found by name. EXT: found by name, and exported
 *            except on Windows. D3D: only found by name
 *   route    HANDLE: the first argument selects the driver. FILTER: the same, but its checked path
 *            is written by hand. CUSTOM: written by hand altogether
 *   meaning  what it does to objects and queues; api.h lists the meanings
 *   style    how it fails: STATUS, ERRCODE (through its last argument), POINTER or NOTHING
 *   made     the kind of object it returns, and `type` its C return type
 *   ...      one (kind, type, name) for each parameter; api.h lists the kinds, and
 *            parameter_names.h the names */

/* clang-format off */
#ifdef API_FUNCTION_WITH_MEANING
#define ROW(...) API_FUNCTION_WITH_MEANING(__VA_ARGS__)
#else
#define ROW(...) ROW_WITHOUT_MEANING(__VA_ARGS__)
#define ROW_WITHOUT_MEANING(slot, name, version, linkage, route, meaning, ...) API_FUNCTION(slot, name, version, linkage, route, __VA_ARGS__)
#endif

/* What a function gives back: its style, made and type. */
#define GIVES_STATUS STATUS, NONE, cl_int
#define GIVES_CONTEXT ERRCODE, CONTEXT, cl_context
#define GIVES_QUEUE ERRCODE, QUEUE, cl_command_queue
#define GIVES_MEM ERRCODE, MEM, cl_mem
#define GIVES_SAMPLER ERRCODE, SAMPLER, cl_sampler
#define GIVES_PROGRAM ERRCODE, PROGRAM, cl_program
#define GIVES_KERNEL ERRCODE, KERNEL, cl_kernel
#define GIVES_EVENT ERRCODE, EVENT, cl_event
#define GIVES_MAPPING ERRCODE, POINTER, void *
#define GIVES_SVM POINTER, SVM, void *
#define GIVES_ADDRESS POINTER, POINTER, void *
#define GIVES_NOTHING NOTHING, NONE, void

/* Parameters, and runs of them, that several functions share. */
#define P_NONE
#define P_PLATFORM (PLATFORM, cl_platform_id, platform)
#define P_DEVICE(name) (DEVICE, cl_device_id, name)
#define P_CONTEXT (CONTEXT, cl_context, context)
#define P_QUEUE (QUEUE, cl_command_queue, command_queue)
#define P_MEM(name) (MEM, cl_mem, name)
#define P_SAMPLER (SAMPLER, cl_sampler, sampler)
#define P_PROGRAM (PROGRAM, cl_program, program)
#define P_KERNEL (KERNEL, cl_kernel, kernel)
#define P_EVENT (EVENT, cl_event, event)
#define P_UINT(name) (UNSIGNED, cl_uint, name)
#define P_SIZE(name) (UNSIGNED, size_t, name)
#define P_BOOL(name) (BOOL, cl_bool, name)
#define P_BLOCKING(name) (BLOCKING, cl_bool, name)
#define P_ENUM(name) (ENUM, cl_uint, name)
#define P_DATA(name) (POINTER, void *, name)
#define P_INPUT(name) (POINTER, const void *, name)
#define P_STRING(name) (STRING, const char *, name)
#define P_TRIPLE(name) (TRIPLE, const size_t *, name)
#define P_WORK(name) (WORK_SIZES, const size_t *, name)
#define P_FLAGS (MEM_FLAGS, cl_mem_flags, flags)
#define P_FORMAT (IMAGE_FORMAT, const cl_image_format *, image_format)
#define P_DESC (IMAGE_DESC, const cl_image_desc *, image_desc)
#define P_PROPERTIES (PROPERTIES, const cl_properties *, properties)
#define P_CONTEXT_PROPERTIES (WORD_PROPERTIES, const cl_context_properties *, properties)
#define P_NOTIFY(type) (POINTER, type, pfn_notify), P_DATA(user_data)
#define P_DEVICES(name) P_UINT(num_devices), (DEVICES, const cl_device_id *, name)
#define P_EVENTS P_UINT(num_events), (EVENTS, const cl_event *, event_list)
#define P_PATTERN (BYTES_THEN_SIZE, const void *, pattern), P_SIZE(pattern_size)
#define P_TEXTURE (HEX, cl_GLenum, target), (SIGNED, cl_GLint, miplevel), P_UINT(texture)
#define P_OUT_EVENT (OUT_EVENT, cl_event *, event)
#define P_WAIT_LIST P_UINT(num_events_in_wait_list), (EVENTS, const cl_event *, event_wait_list), P_OUT_EVENT
#define P_SHARED P_QUEUE, P_UINT(num_objects), (MEMS, const cl_mem *, mem_objects), P_WAIT_LIST
#define P_ANSWER P_SIZE(param_value_size), (OUT_INFO, void *, param_value), (OUT_INFO_SIZE, size_t *, param_value_size_ret)
#define P_QUERY P_ENUM(param_name), P_ANSWER
#define P_OUT_DEVICES P_UINT(num_entries), (OUT_DEVICES, cl_device_id *, devices), (OUT_COUNT, cl_uint *, num_devices)
#define P_RECT P_TRIPLE(buffer_origin), P_TRIPLE(host_origin), P_TRIPLE(region), P_SIZE(buffer_row_pitch), P_SIZE(buffer_slice_pitch), P_SIZE(host_row_pitch), P_SIZE(host_slice_pitch)
#define P_SUB_GROUP P_KERNEL, P_DEVICE(device), P_ENUM(param_name), P_SIZE(input_value_size), P_INPUT(input_value), P_ANSWER
#define P_D3D_DEVICES P_PLATFORM, (HEX, cl_uint, d3d_device_source), P_DATA(d3d_object), (HEX, cl_uint, d3d_device_set), P_OUT_DEVICES
#define P_ERRCODE (ERRCODE, cl_int *, errcode_ret)

ROW(0, clGetPlatformIDs, 10, CORE, CUSTOM, OTHER, GIVES_STATUS, P_UINT(num_entries), (OUT_PLATFORMS, cl_platform_id *, platforms), (OUT_COUNT, cl_uint *, num_platforms))
ROW(1, clGetPlatformInfo, 10, CORE, HANDLE, ASKS, GIVES_STATUS, P_PLATFORM, P_QUERY)
ROW(2, clGetDeviceIDs, 10, CORE, FILTER, OTHER, GIVES_STATUS, P_PLATFORM, (DEVICE_TYPE, cl_device_type, device_type), P_OUT_DEVICES)
ROW(3, clGetDeviceInfo, 10, CORE, HANDLE, ASKS, GIVES_STATUS, P_DEVICE(device), P_QUERY)
ROW(4, clCreateContext, 10, CORE, CUSTOM, OTHER, GIVES_CONTEXT, P_CONTEXT_PROPERTIES, P_DEVICES(devices), P_NOTIFY(api_context_notify), P_ERRCODE)
ROW(5, clCreateContextFromType, 10, CORE, CUSTOM, OTHER, GIVES_CONTEXT, P_CONTEXT_PROPERTIES, (DEVICE_TYPE, cl_device_type, device_type), P_NOTIFY(api_context_notify), P_ERRCODE)
ROW(6, clRetainContext, 10, CORE, HANDLE, RETAINS, GIVES_STATUS, P_CONTEXT)
ROW(7, clReleaseContext, 10, CORE, HANDLE, RELEASES, GIVES_STATUS, P_CONTEXT)
ROW(8, clGetContextInfo, 10, CORE, HANDLE, ASKS, GIVES_STATUS, P_CONTEXT, P_QUERY)
ROW(9, clCreateCommandQueue, 10, CORE, HANDLE, OTHER, GIVES_QUEUE, P_CONTEXT, P_DEVICE(device), (QUEUE_FLAGS, cl_command_queue_properties, properties), P_ERRCODE)
ROW(10, clRetainCommandQueue, 10, CORE, HANDLE, RETAINS, GIVES_STATUS, P_QUEUE)
ROW(11, clReleaseCommandQueue, 10, CORE, HANDLE, RELEASES, GIVES_STATUS, P_QUEUE)
ROW(12, clGetCommandQueueInfo, 10, CORE, HANDLE, ASKS, GIVES_STATUS, P_QUEUE, P_QUERY)
ROW(13, clSetCommandQueueProperty, 10, CORE, HANDLE, OTHER, GIVES_STATUS, P_QUEUE, (QUEUE_FLAGS, cl_command_queue_properties, properties), P_BOOL(enable), (OUT_QUEUE_FLAGS, cl_command_queue_properties *, old_properties))
ROW(14, clCreateBuffer, 10, CORE, HANDLE, ALLOCATES, GIVES_MEM, P_CONTEXT, P_FLAGS, P_SIZE(size), P_DATA(host_ptr), P_ERRCODE)
ROW(15, clCreateImage2D, 10, CORE, HANDLE, OTHER, GIVES_MEM, P_CONTEXT, P_FLAGS, P_FORMAT, P_SIZE(image_width), P_SIZE(image_height), P_SIZE(image_row_pitch), P_DATA(host_ptr), P_ERRCODE)
ROW(16, clCreateImage3D, 10, CORE, HANDLE, OTHER, GIVES_MEM, P_CONTEXT, P_FLAGS, P_FORMAT, P_SIZE(image_width), P_SIZE(image_height), P_SIZE(image_depth), P_SIZE(image_row_pitch), P_SIZE(image_slice_pitch), P_DATA(host_ptr), P_ERRCODE)
ROW(17, clRetainMemObject, 10, CORE, HANDLE, RETAINS, GIVES_STATUS, P_MEM(memobj))
ROW(18, clReleaseMemObject, 10, CORE, HANDLE, RELEASES, GIVES_STATUS, P_MEM(memobj))
ROW(19, clGetSupportedImageFormats, 10, CORE, HANDLE, OTHER, GIVES_STATUS, P_CONTEXT, P_FLAGS, P_ENUM(image_type), P_UINT(num_entries), (OUT_FORMATS, cl_image_format *, image_formats), (OUT_COUNT, cl_uint *, num_image_formats))
ROW(20, clGetMemObjectInfo, 10, CORE, HANDLE, ASKS, GIVES_STATUS, P_MEM(memobj), P_QUERY)
ROW(21, clGetImageInfo, 10, CORE, HANDLE, ASKS, GIVES_STATUS, P_MEM(image), P_QUERY)
ROW(22, clCreateSampler, 10, CORE, HANDLE, OTHER, GIVES_SAMPLER, P_CONTEXT, P_BOOL(normalized_coords), P_ENUM(addressing_mode), P_ENUM(filter_mode), P_ERRCODE)
ROW(23, clRetainSampler, 10, CORE, HANDLE, RETAINS, GIVES_STATUS, P_SAMPLER)
ROW(24, clReleaseSampler, 10, CORE, HANDLE, RELEASES, GIVES_STATUS, P_SAMPLER)
ROW(25, clGetSamplerInfo, 10, CORE, HANDLE, ASKS, GIVES_STATUS, P_SAMPLER, P_QUERY)
ROW(26, clCreateProgramWithSource, 10, CORE, HANDLE, OTHER, GIVES_PROGRAM, P_CONTEXT, P_UINT(count), (SOURCES, const char **, strings), (LENGTHS, const size_t *, lengths), P_ERRCODE)
ROW(27, clCreateProgramWithBinary, 10, CORE, HANDLE, OTHER, GIVES_PROGRAM, P_CONTEXT, P_DEVICES(device_list), (LENGTHS, const size_t *, lengths), (POINTER, const unsigned char **, binaries), (OUT_STATUSES, cl_int *, binary_status), P_ERRCODE)
ROW(28, clRetainProgram, 10, CORE, HANDLE, RETAINS, GIVES_STATUS, P_PROGRAM)
ROW(29, clReleaseProgram, 10, CORE, HANDLE, RELEASES, GIVES_STATUS, P_PROGRAM)
ROW(30, clBuildProgram, 10, CORE, HANDLE, BUILDS, GIVES_STATUS, P_PROGRAM, P_DEVICES(device_list), P_STRING(options), P_NOTIFY(api_program_notify))
ROW(31, clUnloadCompiler, 10, CORE, CUSTOM, OTHER, GIVES_STATUS, P_NONE)
ROW(32, clGetProgramInfo, 10, CORE, HANDLE, ASKS, GIVES_STATUS, P_PROGRAM, P_QUERY)
ROW(33, clGetProgramBuildInfo, 10, CORE, HANDLE, ASKS, GIVES_STATUS, P_PROGRAM, P_DEVICE(device), P_QUERY)
ROW(34, clCreateKernel, 10, CORE, HANDLE, OTHER, GIVES_KERNEL, P_PROGRAM, P_STRING(kernel_name), P_ERRCODE)
ROW(35, clCreateKernelsInProgram, 10, CORE, HANDLE, OTHER, GIVES_STATUS, P_PROGRAM, P_UINT(num_kernels), (OUT_KERNELS, cl_kernel *, kernels), (OUT_COUNT, cl_uint *, num_kernels_ret))
ROW(36, clRetainKernel, 10, CORE, HANDLE, RETAINS, GIVES_STATUS, P_KERNEL)
ROW(37, clReleaseKernel, 10, CORE, HANDLE, RELEASES, GIVES_STATUS, P_KERNEL)
ROW(38, clSetKernelArg, 10, CORE, HANDLE, OTHER, GIVES_STATUS, P_KERNEL, P_UINT(arg_index), P_SIZE(arg_size), (SIZE_THEN_BYTES, const void *, arg_value))
ROW(39, clGetKernelInfo, 10, CORE, HANDLE, ASKS, GIVES_STATUS, P_KERNEL, P_QUERY)
ROW(40, clGetKernelWorkGroupInfo, 10, CORE, HANDLE, ASKS, GIVES_STATUS, P_KERNEL, P_DEVICE(device), P_QUERY)
ROW(41, clWaitForEvents, 10, CORE, CUSTOM, WAITS, GIVES_STATUS, P_EVENTS)
ROW(42, clGetEventInfo, 10, CORE, HANDLE, ASKS, GIVES_STATUS, P_EVENT, P_QUERY)
ROW(43, clRetainEvent, 10, CORE, HANDLE, RETAINS, GIVES_STATUS, P_EVENT)
ROW(44, clReleaseEvent, 10, CORE, HANDLE, RELEASES, GIVES_STATUS, P_EVENT)
ROW(45, clGetEventProfilingInfo, 10, CORE, HANDLE, ASKS, GIVES_STATUS, P_EVENT, P_QUERY)
ROW(46, clFlush, 10, CORE, HANDLE, OTHER, GIVES_STATUS, P_QUEUE)
ROW(47, clFinish, 10, CORE, HANDLE, WAITS, GIVES_STATUS, P_QUEUE)
ROW(48, clEnqueueReadBuffer, 10, CORE, HANDLE, READS, GIVES_STATUS, P_QUEUE, P_MEM(buffer), P_BLOCKING(blocking_read), P_SIZE(offset), P_SIZE(size), P_DATA(ptr), P_WAIT_LIST)
ROW(49, clEnqueueWriteBuffer, 10, CORE, HANDLE, WRITES, GIVES_STATUS, P_QUEUE, P_MEM(buffer), P_BLOCKING(blocking_write), P_SIZE(offset), P_SIZE(size), P_INPUT(ptr), P_WAIT_LIST)
ROW(50, clEnqueueCopyBuffer, 10, CORE, HANDLE, COPIES, GIVES_STATUS, P_QUEUE, P_MEM(src_buffer), P_MEM(dst_buffer), P_SIZE(src_offset), P_SIZE(dst_offset), P_SIZE(size), P_WAIT_LIST)
ROW(51, clEnqueueReadImage, 10, CORE, HANDLE, READS, GIVES_STATUS, P_QUEUE, P_MEM(image), P_BLOCKING(blocking_read), P_TRIPLE(origin), P_TRIPLE(region), P_SIZE(row_pitch), P_SIZE(slice_pitch), P_DATA(ptr), P_WAIT_LIST)
ROW(52, clEnqueueWriteImage, 10, CORE, HANDLE, WRITES, GIVES_STATUS, P_QUEUE, P_MEM(image), P_BLOCKING(blocking_write), P_TRIPLE(origin), P_TRIPLE(region), P_SIZE(input_row_pitch), P_SIZE(input_slice_pitch), P_INPUT(ptr), P_WAIT_LIST)
ROW(53, clEnqueueCopyImage, 10, CORE, HANDLE, COPIES, GIVES_STATUS, P_QUEUE, P_MEM(src_image), P_MEM(dst_image), P_TRIPLE(src_origin), P_TRIPLE(dst_origin), P_TRIPLE(region), P_WAIT_LIST)
ROW(54, clEnqueueCopyImageToBuffer, 10, CORE, HANDLE, COPIES, GIVES_STATUS, P_QUEUE, P_MEM(src_image), P_MEM(dst_buffer), P_TRIPLE(src_origin), P_TRIPLE(region), P_SIZE(dst_offset), P_WAIT_LIST)
ROW(55, clEnqueueCopyBufferToImage, 10, CORE, HANDLE, COPIES, GIVES_STATUS, P_QUEUE, P_MEM(src_buffer), P_MEM(dst_image), P_SIZE(src_offset), P_TRIPLE(dst_origin), P_TRIPLE(region), P_WAIT_LIST)
ROW(56, clEnqueueMapBuffer, 10, CORE, HANDLE, MAPS, GIVES_MAPPING, P_QUEUE, P_MEM(buffer), P_BLOCKING(blocking_map), (MAP_FLAGS, cl_map_flags, map_flags), P_SIZE(offset), P_SIZE(size), P_WAIT_LIST, P_ERRCODE)
ROW(57, clEnqueueMapImage, 10, CORE, HANDLE, MAPS, GIVES_MAPPING, P_QUEUE, P_MEM(image), P_BLOCKING(blocking_map), (MAP_FLAGS, cl_map_flags, map_flags), P_TRIPLE(origin), P_TRIPLE(region), (OUT_SIZE, size_t *, image_row_pitch), (OUT_SIZE, size_t *, image_slice_pitch), P_WAIT_LIST, P_ERRCODE)
ROW(58, clEnqueueUnmapMemObject, 10, CORE, HANDLE, ENQUEUES, GIVES_STATUS, P_QUEUE, P_MEM(memobj), P_DATA(mapped_ptr), P_WAIT_LIST)
ROW(59, clEnqueueNDRangeKernel, 10, CORE, HANDLE, LAUNCHES, GIVES_STATUS, P_QUEUE, P_KERNEL, P_UINT(work_dim), P_WORK(global_work_offset), P_WORK(global_work_size), P_WORK(local_work_size), P_WAIT_LIST)
ROW(60, clEnqueueTask, 10, CORE, HANDLE, LAUNCHES, GIVES_STATUS, P_QUEUE, P_KERNEL, P_WAIT_LIST)
ROW(61, clEnqueueNativeKernel, 10, CORE, HANDLE, ENQUEUES, GIVES_STATUS, P_QUEUE, (POINTER, api_native_kernel, user_func), P_DATA(args), P_SIZE(cb_args), P_UINT(num_mem_objects), (MEMS, const cl_mem *, mem_list), (POINTER, const void **, args_mem_loc), P_WAIT_LIST)
ROW(62, clEnqueueMarker, 10, CORE, HANDLE, ENQUEUES, GIVES_STATUS, P_QUEUE, P_OUT_EVENT)
ROW(63, clEnqueueWaitForEvents, 10, CORE, HANDLE, ENQUEUES, GIVES_STATUS, P_QUEUE, P_EVENTS)
ROW(64, clEnqueueBarrier, 10, CORE, HANDLE, ENQUEUES, GIVES_STATUS, P_QUEUE)
ROW(65, clGetExtensionFunctionAddress, 10, CORE, CUSTOM, OTHER, GIVES_ADDRESS, P_STRING(func_name))
ROW(66, clCreateFromGLBuffer, 10, GL, HANDLE, OTHER, GIVES_MEM, P_CONTEXT, P_FLAGS, P_UINT(bufobj), P_ERRCODE)
ROW(67, clCreateFromGLTexture2D, 10, GL, HANDLE, OTHER, GIVES_MEM, P_CONTEXT, P_FLAGS, P_TEXTURE, P_ERRCODE)
ROW(68, clCreateFromGLTexture3D, 10, GL, HANDLE, OTHER, GIVES_MEM, P_CONTEXT, P_FLAGS, P_TEXTURE, P_ERRCODE)
ROW(69, clCreateFromGLRenderbuffer, 10, GL, HANDLE, OTHER, GIVES_MEM, P_CONTEXT, P_FLAGS, P_UINT(renderbuffer), P_ERRCODE)
ROW(70, clGetGLObjectInfo, 10, GL, HANDLE, ASKS, GIVES_STATUS, P_MEM(memobj), (OUT_ENUM, cl_gl_object_type *, gl_object_type), (OUT_UINT, cl_GLuint *, gl_object_name))
ROW(71, clGetGLTextureInfo, 10, GL, HANDLE, ASKS, GIVES_STATUS, P_MEM(memobj), P_QUERY)
ROW(72, clEnqueueAcquireGLObjects, 10, GL, HANDLE, ENQUEUES, GIVES_STATUS, P_SHARED)
ROW(73, clEnqueueReleaseGLObjects, 10, GL, HANDLE, ENQUEUES, GIVES_STATUS, P_SHARED)
ROW(74, clGetGLContextInfoKHR, 10, EXT, CUSTOM, ASKS, GIVES_STATUS, P_CONTEXT_PROPERTIES, P_QUERY)
ROW(75, clGetDeviceIDsFromD3D10KHR, 10, D3D, HANDLE, OTHER, GIVES_STATUS, P_D3D_DEVICES)
ROW(76, clCreateFromD3D10BufferKHR, 10, D3D, HANDLE, OTHER, GIVES_MEM, P_CONTEXT, P_FLAGS, P_DATA(resource), P_ERRCODE)
ROW(77, clCreateFromD3D10Texture2DKHR, 10, D3D, HANDLE, OTHER, GIVES_MEM, P_CONTEXT, P_FLAGS, P_DATA(resource), P_UINT(subresource), P_ERRCODE)
ROW(78, clCreateFromD3D10Texture3DKHR, 10, D3D, HANDLE, OTHER, GIVES_MEM, P_CONTEXT, P_FLAGS, P_DATA(resource), P_UINT(subresource), P_ERRCODE)
ROW(79, clEnqueueAcquireD3D10ObjectsKHR, 10, D3D, HANDLE, ENQUEUES, GIVES_STATUS, P_SHARED)
ROW(80, clEnqueueReleaseD3D10ObjectsKHR, 10, D3D, HANDLE, ENQUEUES, GIVES_STATUS, P_SHARED)
ROW(81, clSetEventCallback, 11, CORE, HANDLE, OTHER, GIVES_STATUS, P_EVENT, (EXECUTION_STATUS, cl_int, command_exec_callback_type), P_NOTIFY(api_event_notify))
ROW(82, clCreateSubBuffer, 11, CORE, HANDLE, OTHER, GIVES_MEM, P_MEM(buffer), P_FLAGS, P_ENUM(buffer_create_type), (REGION, const void *, buffer_create_info), P_ERRCODE)
ROW(83, clSetMemObjectDestructorCallback, 11, CORE, HANDLE, OTHER, GIVES_STATUS, P_MEM(memobj), P_NOTIFY(api_mem_notify))
ROW(84, clCreateUserEvent, 11, CORE, HANDLE, OTHER, GIVES_EVENT, P_CONTEXT, P_ERRCODE)
ROW(85, clSetUserEventStatus, 11, CORE, HANDLE, OTHER, GIVES_STATUS, P_EVENT, (EXECUTION_STATUS, cl_int, execution_status))
ROW(86, clEnqueueReadBufferRect, 11, CORE, HANDLE, READS, GIVES_STATUS, P_QUEUE, P_MEM(buffer), P_BLOCKING(blocking_read), P_RECT, P_DATA(ptr), P_WAIT_LIST)
ROW(87, clEnqueueWriteBufferRect, 11, CORE, HANDLE, WRITES, GIVES_STATUS, P_QUEUE, P_MEM(buffer), P_BLOCKING(blocking_write), P_RECT, P_INPUT(ptr), P_WAIT_LIST)
ROW(88, clEnqueueCopyBufferRect, 11, CORE, HANDLE, COPIES, GIVES_STATUS, P_QUEUE, P_MEM(src_buffer), P_MEM(dst_buffer), P_TRIPLE(src_origin), P_TRIPLE(dst_origin), P_TRIPLE(region), P_SIZE(src_row_pitch), P_SIZE(src_slice_pitch), P_SIZE(dst_row_pitch), P_SIZE(dst_slice_pitch), P_WAIT_LIST)
ROW(89, clCreateSubDevicesEXT, 11, EXT, HANDLE, OTHER, GIVES_STATUS, P_DEVICE(in_device), (POINTER, const cl_device_partition_property_ext *, properties), P_UINT(num_entries), (OUT_SUB_DEVICES, cl_device_id *, out_devices), (OUT_COUNT, cl_uint *, num_devices))
ROW(90, clRetainDeviceEXT, 11, EXT, HANDLE, RETAINS, GIVES_STATUS, P_DEVICE(device))
ROW(91, clReleaseDeviceEXT, 11, EXT, HANDLE, RELEASES, GIVES_STATUS, P_DEVICE(device))
ROW(92, clCreateEventFromGLsyncKHR, 11, EXT, HANDLE, OTHER, GIVES_EVENT, P_CONTEXT, (POINTER, cl_GLsync, sync), P_ERRCODE)
ROW(93, clCreateSubDevices, 12, CORE, HANDLE, OTHER, GIVES_STATUS, P_DEVICE(in_device), (PARTITION, const cl_device_partition_property *, properties), P_UINT(num_devices), (OUT_SUB_DEVICES, cl_device_id *, out_devices), (OUT_COUNT, cl_uint *, num_devices_ret))
ROW(94, clRetainDevice, 12, CORE, HANDLE, RETAINS, GIVES_STATUS, P_DEVICE(device))
ROW(95, clReleaseDevice, 12, CORE, HANDLE, RELEASES, GIVES_STATUS, P_DEVICE(device))
ROW(96, clCreateImage, 12, CORE, HANDLE, OTHER, GIVES_MEM, P_CONTEXT, P_FLAGS, P_FORMAT, P_DESC, P_DATA(host_ptr), P_ERRCODE)
ROW(97, clCreateProgramWithBuiltInKernels, 12, CORE, HANDLE, OTHER, GIVES_PROGRAM, P_CONTEXT, P_DEVICES(device_list), P_STRING(kernel_names), P_ERRCODE)
ROW(98, clCompileProgram, 12, CORE, HANDLE, BUILDS, GIVES_STATUS, P_PROGRAM, P_DEVICES(device_list), P_STRING(options), P_UINT(num_input_headers), (PROGRAMS, const cl_program *, input_headers), (POINTER, const char **, header_include_names), P_NOTIFY(api_program_notify))
ROW(99, clLinkProgram, 12, CORE, HANDLE, BUILDS, GIVES_PROGRAM, P_CONTEXT, P_DEVICES(device_list), P_STRING(options), P_UINT(num_input_programs), (PROGRAMS, const cl_program *, input_programs), P_NOTIFY(api_program_notify), P_ERRCODE)
ROW(100, clUnloadPlatformCompiler, 12, CORE, HANDLE, OTHER, GIVES_STATUS, P_PLATFORM)
ROW(101, clGetKernelArgInfo, 12, CORE, HANDLE, ASKS, GIVES_STATUS, P_KERNEL, P_UINT(arg_index), P_QUERY)
ROW(102, clEnqueueFillBuffer, 12, CORE, HANDLE, FILLS, GIVES_STATUS, P_QUEUE, P_MEM(buffer), P_PATTERN, P_SIZE(offset), P_SIZE(size), P_WAIT_LIST)
ROW(103, clEnqueueFillImage, 12, CORE, HANDLE, FILLS, GIVES_STATUS, P_QUEUE, P_MEM(image), P_INPUT(fill_color), P_TRIPLE(origin), P_TRIPLE(region), P_WAIT_LIST)
ROW(104, clEnqueueMigrateMemObjects, 12, CORE, HANDLE, ENQUEUES, GIVES_STATUS, P_QUEUE, P_UINT(num_mem_objects), (MEMS, const cl_mem *, mem_objects), (MIGRATION_FLAGS, cl_mem_migration_flags, flags), P_WAIT_LIST)
ROW(105, clEnqueueMarkerWithWaitList, 12, CORE, HANDLE, ENQUEUES, GIVES_STATUS, P_QUEUE, P_WAIT_LIST)
ROW(106, clEnqueueBarrierWithWaitList, 12, CORE, HANDLE, ENQUEUES, GIVES_STATUS, P_QUEUE, P_WAIT_LIST)
ROW(107, clGetExtensionFunctionAddressForPlatform, 12, CORE, CUSTOM, OTHER, GIVES_ADDRESS, P_PLATFORM, P_STRING(func_name))
ROW(108, clCreateFromGLTexture, 12, GL, HANDLE, OTHER, GIVES_MEM, P_CONTEXT, P_FLAGS, P_TEXTURE, P_ERRCODE)
ROW(109, clGetDeviceIDsFromD3D11KHR, 12, D3D, HANDLE, OTHER, GIVES_STATUS, P_D3D_DEVICES)
ROW(110, clCreateFromD3D11BufferKHR, 12, D3D, HANDLE, OTHER, GIVES_MEM, P_CONTEXT, P_FLAGS, P_DATA(resource), P_ERRCODE)
ROW(111, clCreateFromD3D11Texture2DKHR, 12, D3D, HANDLE, OTHER, GIVES_MEM, P_CONTEXT, P_FLAGS, P_DATA(resource), P_UINT(subresource), P_ERRCODE)
ROW(112, clCreateFromD3D11Texture3DKHR, 12, D3D, HANDLE, OTHER, GIVES_MEM, P_CONTEXT, P_FLAGS, P_DATA(resource), P_UINT(subresource), P_ERRCODE)
ROW(113, clCreateFromDX9MediaSurfaceKHR, 12, D3D, HANDLE, OTHER, GIVES_MEM, P_CONTEXT, P_FLAGS, (HEX, cl_uint, adapter_type), P_DATA(surface_info), P_UINT(plane), P_ERRCODE)
ROW(114, clEnqueueAcquireD3D11ObjectsKHR, 12, D3D, HANDLE, ENQUEUES, GIVES_STATUS, P_SHARED)
ROW(115, clEnqueueReleaseD3D11ObjectsKHR, 12, D3D, HANDLE, ENQUEUES, GIVES_STATUS, P_SHARED)
ROW(116, clGetDeviceIDsFromDX9MediaAdapterKHR, 12, D3D, HANDLE, OTHER, GIVES_STATUS, P_PLATFORM, P_UINT(num_media_adapters), (POINTER, cl_uint *, media_adapter_type), P_DATA(media_adapters), (HEX, cl_uint, media_adapter_set), P_OUT_DEVICES)
ROW(117, clEnqueueAcquireDX9MediaSurfacesKHR, 12, D3D, HANDLE, ENQUEUES, GIVES_STATUS, P_SHARED)
ROW(118, clEnqueueReleaseDX9MediaSurfacesKHR, 12, D3D, HANDLE, ENQUEUES, GIVES_STATUS, P_SHARED)
ROW(119, clCreateFromEGLImageKHR, 10, EXT, HANDLE, OTHER, GIVES_MEM, P_CONTEXT, P_DATA(egldisplay), P_DATA(eglimage), P_FLAGS, (WORD_PROPERTIES, const cl_egl_image_properties_khr *, properties), P_ERRCODE)
ROW(120, clEnqueueAcquireEGLObjectsKHR, 10, EXT, HANDLE, ENQUEUES, GIVES_STATUS, P_SHARED)
ROW(121, clEnqueueReleaseEGLObjectsKHR, 10, EXT, HANDLE, ENQUEUES, GIVES_STATUS, P_SHARED)
ROW(122, clCreateEventFromEGLSyncKHR, 10, EXT, HANDLE, OTHER, GIVES_EVENT, P_CONTEXT, P_DATA(sync), P_DATA(display), P_ERRCODE)
ROW(123, clCreateCommandQueueWithProperties, 20, CORE, HANDLE, OTHER, GIVES_QUEUE, P_CONTEXT, P_DEVICE(device), P_PROPERTIES, P_ERRCODE)
ROW(124, clCreatePipe, 20, CORE, HANDLE, OTHER, GIVES_MEM, P_CONTEXT, P_FLAGS, P_UINT(pipe_packet_size), P_UINT(pipe_max_packets), (WORD_PROPERTIES, const cl_pipe_properties *, properties), P_ERRCODE)
ROW(125, clGetPipeInfo, 20, CORE, HANDLE, ASKS, GIVES_STATUS, P_MEM(pipe), P_QUERY)
ROW(126, clSVMAlloc, 20, CORE, HANDLE, ALLOCATES, GIVES_SVM, P_CONTEXT, P_FLAGS, P_SIZE(size), P_UINT(alignment))
ROW(127, clSVMFree, 20, CORE, HANDLE, RELEASES, GIVES_NOTHING, P_CONTEXT, (SVM, void *, svm_pointer))
ROW(128, clEnqueueSVMFree, 20, CORE, HANDLE, ENQUEUES, GIVES_STATUS, P_QUEUE, P_UINT(num_svm_pointers), (SVMS, void **, svm_pointers), (POINTER, api_svm_free, pfn_free_func), P_DATA(user_data), P_WAIT_LIST)
ROW(129, clEnqueueSVMMemcpy, 20, CORE, HANDLE, COPIES, GIVES_STATUS, P_QUEUE, P_BLOCKING(blocking_copy), (SVM, void *, dst_ptr), (SVM, const void *, src_ptr), P_SIZE(size), P_WAIT_LIST)
ROW(130, clEnqueueSVMMemFill, 20, CORE, HANDLE, FILLS, GIVES_STATUS, P_QUEUE, (SVM, void *, svm_ptr), P_PATTERN, P_SIZE(size), P_WAIT_LIST)
ROW(131, clEnqueueSVMMap, 20, CORE, HANDLE, MAPS, GIVES_STATUS, P_QUEUE, P_BLOCKING(blocking_map), (MAP_FLAGS, cl_map_flags, flags), (SVM, void *, svm_ptr), P_SIZE(size), P_WAIT_LIST)
ROW(132, clEnqueueSVMUnmap, 20, CORE, HANDLE, ENQUEUES, GIVES_STATUS, P_QUEUE, (SVM, void *, svm_ptr), P_WAIT_LIST)
ROW(133, clCreateSamplerWithProperties, 20, CORE, HANDLE, OTHER, GIVES_SAMPLER, P_CONTEXT, (PROPERTIES, const cl_sampler_properties *, sampler_properties), P_ERRCODE)
ROW(134, clSetKernelArgSVMPointer, 20, CORE, HANDLE, OTHER, GIVES_STATUS, P_KERNEL, P_UINT(arg_index), (SVM, const void *, arg_value))
ROW(135, clSetKernelExecInfo, 20, CORE, HANDLE, OTHER, GIVES_STATUS, P_KERNEL, P_ENUM(param_name), P_SIZE(param_value_size), (SIZE_THEN_BYTES, const void *, param_value))
ROW(136, clGetKernelSubGroupInfoKHR, 20, EXT, HANDLE, ASKS, GIVES_STATUS, P_SUB_GROUP)
ROW(137, clCloneKernel, 21, CORE, HANDLE, OTHER, GIVES_KERNEL, (KERNEL, cl_kernel, source_kernel), P_ERRCODE)
ROW(138, clCreateProgramWithIL, 21, CORE, HANDLE, OTHER, GIVES_PROGRAM, P_CONTEXT, P_INPUT(il), P_SIZE(length), P_ERRCODE)
ROW(139, clEnqueueSVMMigrateMem, 21, CORE, HANDLE, ENQUEUES, GIVES_STATUS, P_QUEUE, P_UINT(num_svm_pointers), (SVMS, const void **, svm_pointers), (LENGTHS, const size_t *, sizes), (MIGRATION_FLAGS, cl_mem_migration_flags, flags), P_WAIT_LIST)
ROW(140, clGetDeviceAndHostTimer, 21, CORE, HANDLE, OTHER, GIVES_STATUS, P_DEVICE(device), (OUT_ULONG, cl_ulong *, device_timestamp), (OUT_ULONG, cl_ulong *, host_timestamp))
ROW(141, clGetHostTimer, 21, CORE, HANDLE, OTHER, GIVES_STATUS, P_DEVICE(device), (OUT_ULONG, cl_ulong *, host_timestamp))
ROW(142, clGetKernelSubGroupInfo, 21, CORE, HANDLE, ASKS, GIVES_STATUS, P_SUB_GROUP)
ROW(143, clSetDefaultDeviceCommandQueue, 21, CORE, HANDLE, OTHER, GIVES_STATUS, P_CONTEXT, P_DEVICE(device), P_QUEUE)
ROW(144, clSetProgramReleaseCallback, 22, CORE, HANDLE, OTHER, GIVES_STATUS, P_PROGRAM, P_NOTIFY(api_program_notify))
ROW(145, clSetProgramSpecializationConstant, 22, CORE, HANDLE, OTHER, GIVES_STATUS, P_PROGRAM, P_UINT(spec_id), P_SIZE(spec_size), (SIZE_THEN_BYTES, const void *, spec_value))
ROW(146, clCreateBufferWithProperties, 30, CORE, HANDLE, ALLOCATES, GIVES_MEM, P_CONTEXT, P_PROPERTIES, P_FLAGS, P_SIZE(size), P_DATA(host_ptr), P_ERRCODE)
ROW(147, clCreateImageWithProperties, 30, CORE, HANDLE, OTHER, GIVES_MEM, P_CONTEXT, P_PROPERTIES, P_FLAGS, P_FORMAT, P_DESC, P_DATA(host_ptr), P_ERRCODE)
ROW(148, clSetContextDestructorCallback, 30, CORE, HANDLE, OTHER, GIVES_STATUS, P_CONTEXT, P_NOTIFY(api_context_destructor))
ROW(149, clGetKernelSuggestedLocalWorkSize, 31, CORE, HANDLE, OTHER, GIVES_STATUS, P_QUEUE, P_KERNEL, P_UINT(work_dim), P_WORK(global_work_offset), P_WORK(global_work_size), (OUT_WORK_SIZES, size_t *, suggested_local_work_size))
/* clang-format on */

#undef ROW
#ifndef API_WANTS_ALL_FUNCTIONS
#undef API_FUNCTION
#endif
#undef API_FUNCTION_WITH_MEANING
