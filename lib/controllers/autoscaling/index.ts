export { registerAutoscaler } from './autoscaler';
export { keepKedaService, registerKedaScaler } from './keda';
