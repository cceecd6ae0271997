export { Code, ConnectError } from '@connectrpc/connect';

export { Client, type Server } from './client.js';
export type { Edit, MeshArrays, Upload } from './parts.js';
export * from './generated/hitscan/v1/camera_pb.js';
export * from './generated/hitscan/v1/geometry_pb.js';
export * from './generated/hitscan/v1/picking_pb.js';
export * from './generated/hitscan/v1/scene_pb.js';
export * from './generated/hitscan/v1/segments_pb.js';
export * from './generated/hitscan/v1/services_pb.js';
export * from './generated/hitscan/v1/volumes_pb.js';
