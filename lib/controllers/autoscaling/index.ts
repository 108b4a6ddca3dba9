export { registerAutoscaler } from './autoscaler';
export { registerKedaScaler } from './keda-scaler';
export { keepKedaService } from './keda-service';
